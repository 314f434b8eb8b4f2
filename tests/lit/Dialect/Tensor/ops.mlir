// RUN: mlopt %s | mlopt | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK-LABEL: func @create(
// CHECK-NEXT: %0 = tensor.empty(%arg0) : tensor<3x?xf16, "sparse">
// CHECK-NEXT: %splat = tensor.splat %arg1 : tensor<5xf16>
// CHECK-NEXT: %splat_0 = tensor.splat %arg1[%arg0] : tensor<?x5xf16>
// CHECK-NEXT: %from_elements = tensor.from_elements %arg1, %arg1 : tensor<1x2xf16>
// CHECK-NEXT: %from_elements_1 = tensor.from_elements  : tensor<0xf16>
// CHECK-NEXT: %generated = tensor.generate %arg0 {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : f16
// CHECK-NEXT: } {tag} : tensor<?xf16>
// CHECK-NEXT: return
func.func @create(%n: index, %x: f16) {
  %0 = tensor.empty(%n) : tensor<3x?xf16, "sparse">
  %1 = tensor.splat %x : tensor<5xf16>
  %2 = tensor.splat %x[%n] : tensor<?x5xf16>
  %3 = tensor.from_elements %x, %x : tensor<1x2xf16>
  %4 = tensor.from_elements : tensor<0xf16>
  %5 = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %x : f16
  } {tag} : tensor<?xf16>
  return
}

// CHECK-LABEL: func @elements_and_queries(
// CHECK-NEXT: %extracted = tensor.extract %arg0[%arg2, %arg2] : tensor<?x3xi8>
// CHECK-NEXT: %inserted = tensor.insert %extracted into %arg0[%arg2, %arg2] : tensor<?x3xi8>
// CHECK-NEXT: %dim = tensor.dim %arg1, %arg2 : tensor<*xi8>
// CHECK-NEXT: %rank = tensor.rank %arg1 : tensor<*xi8>
// CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<*xi8> to tensor<7xi8>
// CHECK-NEXT: %0 = tensor.bitcast %arg0 : tensor<?x3xi8> to tensor<?x3xui8>
// CHECK-NEXT: return
func.func @elements_and_queries(%t: tensor<?x3xi8>, %u: tensor<*xi8>, %i: index) {
  %0 = tensor.extract %t[%i, %i] : tensor<?x3xi8>
  %1 = tensor.insert %0 into %t[%i, %i] : tensor<?x3xi8>
  %2 = tensor.dim %u, %i : tensor<*xi8>
  %3 = tensor.rank %u : tensor<*xi8>
  %4 = tensor.cast %u : tensor<*xi8> to tensor<7xi8>
  %5 = tensor.bitcast %t : tensor<?x3xi8> to tensor<?x3xui8>
  return
}

// CHECK-LABEL: func @slices(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[2, %arg1] [1, %arg1] [1, 3] : tensor<9x?xi8> to tensor<?xi8>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[%arg1, 0] [1, %arg1] [%arg1, 1] : tensor<?xi8> into tensor<9x?xi8>
// CHECK-NEXT: %0 = scf.forall (%arg2) in (9) shared_outs(%arg3 = %arg0) -> (tensor<9x?xi8>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: tensor.parallel_insert_slice %extracted_slice into %arg3[%arg2, 0] [1, %arg1] [1, 1] : tensor<?xi8> into tensor<9x?xi8>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @slices(%t: tensor<9x?xi8>, %i: index) {
  %0 = tensor.extract_slice %t[2, %i][1, %i][1, 3] : tensor<9x?xi8> to tensor<?xi8>
  %1 = tensor.insert_slice %0 into %t[%i, 0][1, %i][%i, 1] : tensor<?xi8> into tensor<9x?xi8>
  %2 = scf.forall (%k) in (9) shared_outs(%out = %t) -> tensor<9x?xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %0 into %out[%k, 0][1, %i][1, 1] : tensor<?xi8> into tensor<9x?xi8>
    }
  }
  return
}

// CHECK-LABEL: func @reshapes(
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [%arg3, 2, 3] : tensor<?x6xi8> into tensor<?x2x3xi8>
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x6xi8> into tensor<?xi8>
// CHECK-NEXT: %collapsed_0 = tensor.collapse_shape %arg1 [] : tensor<1x1xi8> into tensor<i8>
// CHECK-NEXT: %reshape = tensor.reshape %arg0(%arg2) : (tensor<?x6xi8>, tensor<?xi32>) -> tensor<*xi8>
// CHECK-NEXT: return
func.func @reshapes(%t: tensor<?x6xi8>, %one: tensor<1x1xi8>, %shape: tensor<?xi32>, %n: index) {
  %0 = tensor.expand_shape %t [[0], [1, 2]] output_shape [%n, 2, 3] : tensor<?x6xi8> into tensor<?x2x3xi8>
  %1 = tensor.collapse_shape %t [[0, 1]] : tensor<?x6xi8> into tensor<?xi8>
  %2 = tensor.collapse_shape %one [] : tensor<1x1xi8> into tensor<i8>
  %3 = tensor.reshape %t(%shape) : (tensor<?x6xi8>, tensor<?xi32>) -> tensor<*xi8>
  return
}

// CHECK-LABEL: func @composites(
// CHECK-NEXT: %padded = tensor.pad %arg0 nofold low[%arg2, 1] high[0, 2] {
// CHECK-NEXT: ^bb0(%arg4: index, %arg5: index):
// CHECK-NEXT: tensor.yield %arg3 : i8
// CHECK-NEXT: } : tensor<5x3xi8> to tensor<?x6xi8>
// CHECK-NEXT: %concat = tensor.concat dim(1) %arg0, %padded : (tensor<5x3xi8>, tensor<?x6xi8>) -> tensor<5x9xi8>
// CHECK-NEXT: %gather = tensor.gather %arg0[%arg1] gather_dims([0]) : (tensor<5x3xi8>, tensor<7x1xindex>) -> tensor<7x3xi8>
// CHECK-NEXT: %scatter = tensor.scatter %gather into %arg0[%arg1] scatter_dims([0]) unique : (tensor<7x3xi8>, tensor<5x3xi8>, tensor<7x1xindex>) -> tensor<5x3xi8>
// CHECK-NEXT: return
func.func @composites(%t: tensor<5x3xi8>, %at: tensor<7x1xindex>, %n: index, %x: i8) {
  %0 = tensor.pad %t nofold low[%n, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<5x3xi8> to tensor<?x6xi8>
  %1 = tensor.concat dim(1) %t, %0 : (tensor<5x3xi8>, tensor<?x6xi8>) -> tensor<5x9xi8>
  %2 = tensor.gather %t[%at] gather_dims([0]) : (tensor<5x3xi8>, tensor<7x1xindex>) -> tensor<7x3xi8>
  %3 = tensor.scatter %2 into %t[%at] scatter_dims([0]) unique
      : (tensor<7x3xi8>, tensor<5x3xi8>, tensor<7x1xindex>) -> tensor<5x3xi8>
  return
}
