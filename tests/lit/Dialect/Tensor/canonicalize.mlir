// RUN: mlopt %s --canonicalize=test-convergence --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @cast_chains(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<3x?xi8> to tensor<?x5xi8>
// CHECK-NEXT: %cast_0 = tensor.cast %cast : tensor<?x5xi8> to tensor<?x?xi8>
// CHECK-NEXT: return %cast, %cast_0
func.func @cast_chains(%t: tensor<3x?xi8>) -> (tensor<?x5xi8>, tensor<?x?xi8>) {
  %0 = tensor.cast %t : tensor<3x?xi8> to tensor<*xi8>
  %1 = tensor.cast %0 : tensor<*xi8> to tensor<?x5xi8>
  %2 = tensor.cast %1 : tensor<?x5xi8> to tensor<?x?xi8>
  return %1, %2 : tensor<?x5xi8>, tensor<?x?xi8>
}

// CHECK-LABEL: func @bitcast_chain(
// CHECK-NEXT: %0 = tensor.bitcast %arg0 : tensor<3xi16> to tensor<3xbf16>
// CHECK-NEXT: return %0
func.func @bitcast_chain(%t: tensor<3xi16>) -> tensor<3xbf16> {
  %0 = tensor.bitcast %t : tensor<3xi16> to tensor<3xf16>
  %1 = tensor.bitcast %0 : tensor<3xf16> to tensor<3xbf16>
  return %1 : tensor<3xbf16>
}

// CHECK-LABEL: func @cast_into_producers(
// CHECK-NEXT: %0 = tensor.empty() : tensor<5xi8>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[1] [5] [1] : tensor<9xi8> to tensor<5xi8>
// CHECK-NEXT: return %0, %extracted_slice
func.func @cast_into_producers(%t: tensor<9xi8>, %n: index) -> (tensor<5xi8>, tensor<5xi8>) {
  %0 = tensor.empty(%n) : tensor<?xi8>
  %1 = tensor.cast %0 : tensor<?xi8> to tensor<5xi8>
  %2 = tensor.extract_slice %t[1][%n][1] : tensor<9xi8> to tensor<?xi8>
  %3 = tensor.cast %2 : tensor<?xi8> to tensor<5xi8>
  return %1, %3 : tensor<5xi8>, tensor<5xi8>
}

// CHECK-LABEL: func @cast_into_users(
// CHECK-NEXT: %extracted = tensor.extract %arg0[%arg1] : tensor<9xi8>
// CHECK-NEXT: %inserted = tensor.insert %arg2 into %arg0[%arg1] : tensor<9xi8>
// CHECK-NEXT: %cast = tensor.cast %inserted : tensor<9xi8> to tensor<?xi8>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[%arg1] [2] [1] : tensor<9xi8> to tensor<2xi8>
// CHECK-NEXT: return %extracted, %cast, %extracted_slice
func.func @cast_into_users(%t: tensor<9xi8>, %i: index, %x: i8) -> (i8, tensor<?xi8>, tensor<2xi8>) {
  %0 = tensor.cast %t : tensor<9xi8> to tensor<?xi8>
  %1 = tensor.extract %0[%i] : tensor<?xi8>
  %2 = tensor.insert %x into %0[%i] : tensor<?xi8>
  %3 = tensor.extract_slice %0[%i][2][1] : tensor<?xi8> to tensor<2xi8>
  return %1, %2, %3 : i8, tensor<?xi8>, tensor<2xi8>
}

// CHECK-LABEL: func @constant_sizes(
// CHECK-NEXT: %c-7 = arith.constant -7 : index
// CHECK-NEXT: %0 = tensor.empty() : tensor<7xi8>
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<7xi8> to tensor<?xi8>
// CHECK-NEXT: %1 = tensor.empty(%c-7) : tensor<?xi8>
// CHECK-NEXT: %generated = tensor.generate  {
// CHECK-NEXT: ^bb0(%arg1: index):
// CHECK-NEXT: tensor.yield %arg0 : i8
// CHECK-NEXT: } : tensor<7xi8>
// CHECK-NEXT: %cast_0 = tensor.cast %generated : tensor<7xi8> to tensor<?xi8>
// CHECK-NEXT: return %cast, %1, %cast_0
func.func @constant_sizes(%x: i8) -> (tensor<?xi8>, tensor<?xi8>, tensor<?xi8>) {
  %c7 = arith.constant 7 : index
  %bad = arith.constant -7 : index
  %0 = tensor.empty(%c7) : tensor<?xi8>
  %1 = tensor.empty(%bad) : tensor<?xi8>
  %2 = tensor.generate %c7 {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8>
  return %0, %1, %2 : tensor<?xi8>, tensor<?xi8>, tensor<?xi8>
}

// CHECK-LABEL: func @dims(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %arg1[%c0] : tensor<2xi32>
// CHECK-NEXT: %0 = arith.index_cast %extracted : i32 to index
// CHECK-NEXT: return %arg2, %0, %c1
func.func @dims(%t: tensor<?xi8>, %shape: tensor<2xi32>, %n: index, %x: i8) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%n) : tensor<?xi8>
  %1 = tensor.insert %x into %0[%n] : tensor<?xi8>
  %2 = tensor.dim %1, %c0 : tensor<?xi8>
  %3 = tensor.reshape %t(%shape) : (tensor<?xi8>, tensor<2xi32>) -> tensor<?x?xi8>
  %4 = tensor.dim %3, %c0 : tensor<?x?xi8>
  %5 = tensor.rank %t : tensor<?xi8>
  return %2, %4, %5 : index, index, index
}

// CHECK-LABEL: func @extracts(
// CHECK-NEXT: %c13 = arith.constant 13 : index
// CHECK-NEXT: %0 = arith.muli %arg2, %arg2 : index
// CHECK-NEXT: return %c13, %arg1, %arg2, %0
func.func @extracts(%x: index, %y: index, %k: index) -> (index, index, index, index) {
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[[10, 11], [12, 13]]> : tensor<2x2xindex>
  %0 = tensor.extract %table[%c1, %c1] : tensor<2x2xindex>
  %1 = tensor.from_elements %x, %y : tensor<2xindex>
  %2 = tensor.extract %1[%c1] : tensor<2xindex>
  %3 = tensor.insert %k into %1[%c1] : tensor<2xindex>
  %4 = tensor.extract %3[%c1] : tensor<2xindex>
  %5 = tensor.generate {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    tensor.yield %square : index
  } : tensor<9xindex>
  %6 = tensor.extract %5[%k] : tensor<9xindex>
  return %0, %2, %4, %6 : index, index, index, index
}

// The store comes between the generate and the extract, so the load cannot be repeated.
// CHECK-LABEL: func @generate_that_reads_memory(
// CHECK-NEXT: %generated = tensor.generate  {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT: %0 = memref.load %arg0[%arg3] : memref<9xi8>
// CHECK-NEXT: tensor.yield %0 : i8
// CHECK-NEXT: } : tensor<9xi8>
// CHECK-NEXT: memref.store %arg2, %arg0[%arg1] : memref<9xi8>
// CHECK-NEXT: %extracted = tensor.extract %generated[%arg1] : tensor<9xi8>
// CHECK-NEXT: return %extracted
func.func @generate_that_reads_memory(%m: memref<9xi8>, %k: index, %x: i8) -> i8 {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %old = memref.load %m[%i] : memref<9xi8>
    tensor.yield %old : i8
  } : tensor<9xi8>
  memref.store %x, %m[%k] : memref<9xi8>
  %1 = tensor.extract %0[%k] : tensor<9xi8>
  return %1 : i8
}

// CHECK-LABEL: func @huge_splat(
// CHECK-NEXT: %cst = arith.constant dense<5> : tensor<1000000x1000000xi8>
// CHECK-NEXT: %cst_0 = arith.constant dense<5> : tensor<3xi8>
// CHECK-NEXT: return %cst, %cst_0
func.func @huge_splat(%i: index) -> (tensor<1000000x1000000xi8>, tensor<3xi8>) {
  %x = arith.constant 5 : i8
  %0 = tensor.splat %x : tensor<1000000000000xi8>
  %1 = tensor.insert %x into %0[%i] : tensor<1000000000000xi8>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [1000000, 1000000]
      : tensor<1000000000000xi8> into tensor<1000000x1000000xi8>
  %3 = tensor.extract_slice %1[%i][3][1] : tensor<1000000000000xi8> to tensor<3xi8>
  return %2, %3 : tensor<1000000x1000000xi8>, tensor<3xi8>
}

// CHECK-LABEL: func @slices_that_cancel(
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg1 into %arg0[3] [2] [1] : tensor<2xi8> into tensor<9xi8>
// CHECK-NEXT: return %arg0, %arg1, %inserted_slice
func.func @slices_that_cancel(%t: tensor<9xi8>, %s: tensor<2xi8>, %i: index) -> (tensor<9xi8>, tensor<2xi8>, tensor<9xi8>) {
  %0 = tensor.extract_slice %t[%i][2][1] : tensor<9xi8> to tensor<2xi8>
  %1 = tensor.insert_slice %0 into %t[%i][2][1] : tensor<2xi8> into tensor<9xi8>
  %2 = tensor.insert_slice %0 into %1[3][2][1] : tensor<2xi8> into tensor<9xi8>
  %3 = tensor.insert_slice %s into %2[3][2][1] : tensor<2xi8> into tensor<9xi8>
  %4 = tensor.extract_slice %3[3][2][1] : tensor<9xi8> to tensor<2xi8>
  return %1, %4, %3 : tensor<9xi8>, tensor<2xi8>, tensor<9xi8>
}

// CHECK-LABEL: func @constant_slice_arguments(
// CHECK-NEXT: %c8 = arith.constant 8 : index
// CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<?xi8> to tensor<2xi8>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %cast into %arg0[2] [2] [2] : tensor<2xi8> into tensor<9xi8>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[2] [%c8] [1] : tensor<9xi8> to tensor<?xi8>
// CHECK-NEXT: return %inserted_slice, %extracted_slice
func.func @constant_slice_arguments(%t: tensor<9xi8>, %s: tensor<?xi8>) -> (tensor<9xi8>, tensor<?xi8>) {
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %0 = tensor.insert_slice %s into %t[%c2][%c2][%c2] : tensor<?xi8> into tensor<9xi8>
  %too_long = tensor.extract_slice %t[%c2][%c8][1] : tensor<9xi8> to tensor<?xi8>
  return %0, %too_long : tensor<9xi8>, tensor<?xi8>
}

// The last dimension is the one dropped, even once the first turns out to have size one too.
// CHECK-LABEL: func @rank_reduction_keeps_its_dimension(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, %arg1, 1] [1, 1, 1] : tensor<5x5x5xi8> to tensor<1x?xi8>
// CHECK-NEXT: %cast = tensor.cast %extracted_slice : tensor<1x?xi8> to tensor<?x?xi8>
// CHECK-NEXT: return %cast
func.func @rank_reduction_keeps_its_dimension(%t: tensor<5x5x5xi8>, %n: index) -> tensor<?x?xi8> {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract_slice %t[0, 0, 0][%c1, %n, 1][1, 1, 1] : tensor<5x5x5xi8> to tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// CHECK-LABEL: func @reshape_chains(
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1, 2]] : tensor<2x3x?xi8> into tensor<?xi8>
// CHECK-NEXT: %collapsed_0 = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<2x3x?xi8> into tensor<6x?xi8>
// CHECK-NEXT: return %collapsed, %collapsed_0, %arg0
func.func @reshape_chains(%t: tensor<2x3x?xi8>, %n: index) -> (tensor<?xi8>, tensor<6x?xi8>, tensor<2x3x?xi8>) {
  %0 = tensor.collapse_shape %t [[0], [1, 2]] : tensor<2x3x?xi8> into tensor<2x?xi8>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x?xi8> into tensor<?xi8>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [6, %n] : tensor<?xi8> into tensor<6x?xi8>
  %3 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [2, 3, %n] : tensor<2x?xi8> into tensor<2x3x?xi8>
  return %1, %2, %3 : tensor<?xi8>, tensor<6x?xi8>, tensor<2x3x?xi8>
}

// CHECK-LABEL: func @collapse_of_expand(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %0 = arith.muli %arg1, %c3 : index
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [%0, 5] : tensor<?xi8> into tensor<?x5xi8>
// CHECK-NEXT: return %expanded
func.func @collapse_of_expand(%t: tensor<?xi8>, %n: index) -> tensor<?x5xi8> {
  %0 = tensor.expand_shape %t [[0, 1, 2]] output_shape [3, %n, 5] : tensor<?xi8> into tensor<3x?x5xi8>
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] : tensor<3x?x5xi8> into tensor<?x5xi8>
  return %1 : tensor<?x5xi8>
}

// CHECK-LABEL: func @two_dynamic_sizes_may_differ(
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
// CHECK-NEXT: %expanded = tensor.expand_shape %collapsed {{\[}}[0, 1]] output_shape [%arg1, %arg2] : tensor<?xi8> into tensor<?x?xi8>
// CHECK-NEXT: return %expanded
func.func @two_dynamic_sizes_may_differ(%t: tensor<?x?xi8>, %m: index, %n: index) -> tensor<?x?xi8> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%m, %n] : tensor<?xi8> into tensor<?x?xi8>
  return %1 : tensor<?x?xi8>
}

// CHECK-LABEL: func @expand_of_cast(
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xi8> into tensor<2x3xi8>
// CHECK-NEXT: %cast = tensor.cast %expanded : tensor<2x3xi8> to tensor<?x3xi8>
// CHECK-NEXT: return %cast
func.func @expand_of_cast(%t: tensor<6xi8>) -> tensor<?x3xi8> {
  %c2 = arith.constant 2 : index
  %0 = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%c2, 3] : tensor<?xi8> into tensor<?x3xi8>
  return %1 : tensor<?x3xi8>
}

// CHECK-LABEL: func @concat_infers_sizes(
// CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<1x?xi8> to tensor<1x5xi8>
// CHECK-NEXT: %concat = tensor.concat dim(0) %arg0, %cast : (tensor<2x5xi8>, tensor<1x5xi8>) -> tensor<3x5xi8>
// CHECK-NEXT: %cast_0 = tensor.cast %concat : tensor<3x5xi8> to tensor<?x?xi8>
// CHECK-NEXT: return %cast_0
func.func @concat_infers_sizes(%a: tensor<2x5xi8>, %b: tensor<1x?xi8>) -> tensor<?x?xi8> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x5xi8>, tensor<1x?xi8>) -> tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// CHECK-LABEL: func @consecutive_pads(
// CHECK-NEXT: %padded = tensor.pad %arg0 low[3] high[1] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : i8
// CHECK-NEXT: } : tensor<3xi8> to tensor<7xi8>
// CHECK-NEXT: %cast = tensor.cast %padded : tensor<7xi8> to tensor<?xi8>
// CHECK-NEXT: return %cast
func.func @consecutive_pads(%t: tensor<3xi8>, %x: i8) -> tensor<?xi8> {
  %c2 = arith.constant 2 : index
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<3xi8> to tensor<4xi8>
  %1 = tensor.pad %0 low[%c2] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<?xi8>
  return %1 : tensor<?xi8>
}

// CHECK-LABEL: func @orthogonal_pads(
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[6, 10] [%arg1, %arg2] [1, 1] : tensor<20x20xi8> to tensor<?x?xi8>
// CHECK-NEXT: %padded = tensor.pad %extracted_slice low[0, 0] high[%arg2, %arg1] {
// CHECK-NEXT: ^bb0(%arg3: index, %arg4: index):
// CHECK-NEXT: tensor.yield %c0_i8 : i8
// CHECK-NEXT: } : tensor<?x?xi8> to tensor<3x5xi8>
// CHECK-NEXT: return %padded
func.func @orthogonal_pads(%t: tensor<20x20xi8>, %m: index, %n: index) -> tensor<3x5xi8> {
  %x = arith.constant 0 : i8
  %0 = tensor.extract_slice %t[6, 0][%m, 20][1, 1] : tensor<20x20xi8> to tensor<?x20xi8>
  %1 = tensor.pad %0 low[0, 0] high[%n, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<?x20xi8> to tensor<3x20xi8>
  %2 = tensor.extract_slice %1[0, 10][3, %n][1, 1] : tensor<3x20xi8> to tensor<3x?xi8>
  %3 = tensor.pad %2 low[0, 0] high[0, %m] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<3x?xi8> to tensor<3x5xi8>
  return %3 : tensor<3x5xi8>
}

// The shape stays, but the elements move.
// CHECK-LABEL: func @pad_that_shifts(
// CHECK-NEXT: %padded = tensor.pad %arg0 low[1] high[-1] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : i8
// CHECK-NEXT: } : tensor<3xi8> to tensor<3xi8>
// CHECK-NEXT: return %padded
func.func @pad_that_shifts(%t: tensor<3xi8>, %x: i8) -> tensor<3xi8> {
  %0 = tensor.pad %t low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<3xi8> to tensor<3xi8>
  return %0 : tensor<3xi8>
}
