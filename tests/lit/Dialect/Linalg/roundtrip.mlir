// RUN: mlopt %s --mlir-print-local-scope | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt --mlir-print-local-scope | FileCheck %s

#row_sums = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"], library_call = "row_sums", tag
}

// CHECK-LABEL: func @generic
func.func @generic(%a: memref<3x?xindex>, %bias: index, %sums: memref<3xindex>) {
  // CHECK-NEXT: iterator_types = ["parallel", "reduction"], library_call = "row_sums"}
  // CHECK-SAME: ins(%arg0, %arg1 : memref<3x?xindex>, index) outs(%arg2 : memref<3xindex>) attrs = {more, tag} {
  // CHECK-NEXT: ^bb0(%in: index, %in_0: index, %out: index):
  // CHECK-NEXT: %0 = linalg.index 1 : index
  linalg.generic #row_sums ins(%a, %bias : memref<3x?xindex>, index) outs(%sums : memref<3xindex>) attrs = {more} {
  ^bb0(%x: index, %b: index, %sum: index):
    %j = linalg.index 1 : index
    linalg.yield %j : index
  }
  return
}

// CHECK-LABEL: func @payloads_of_one_op_are_short
func.func @payloads_of_one_op_are_short(%a: tensor<2x5xf16>, %v: tensor<2xf16>) {
  // CHECK-NEXT: %mapped = linalg.map { arith.subf } ins(%arg0, %arg0 :
  %0 = linalg.map ins(%a, %a : tensor<2x5xf16>, tensor<2x5xf16>) outs(%a : tensor<2x5xf16>)
    (%x: f16, %y: f16, %init: f16) {
      %d = arith.subf %x, %y : f16
      linalg.yield %d : f16
    }
  // CHECK-NEXT: linalg.reduce { arith.addf {fastmath = #arith.fastmath<nnan>} } ins({{.*}} dimensions = [1]
  %1 = linalg.reduce { arith.addf {fastmath = #arith.fastmath<nnan>} }
    ins(%a : tensor<2x5xf16>) outs(%v : tensor<2xf16>) dimensions = [1]
  // The short form would swap these operands.
  // CHECK-NEXT: linalg.reduce ins(
  // CHECK-NEXT: (%in: f16, %init: f16) {
  // CHECK-NEXT: arith.subf %in, %init
  %2 = linalg.reduce ins(%a : tensor<2x5xf16>) outs(%v : tensor<2xf16>) dimensions = [1] (%x: f16, %sum: f16) {
    %d = arith.subf %x, %sum : f16
    linalg.yield %d : f16
  }
  return
}

// CHECK-LABEL: func @only_other_maps_than_the_default_are_shown
func.func @only_other_maps_than_the_default_are_shown(%a: tensor<3x3xf32>, %v: tensor<3xf32>) {
  // CHECK-NEXT: linalg.matmul {tag} ins(
  %0 = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %a : tensor<3x3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) {tag} -> tensor<3x3xf32>
  // CHECK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>,
  %1 = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%v, %a : tensor<3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) -> tensor<3x3xf32>
  // CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<erf> ins(
  %2 = linalg.elementwise kind=#linalg.elementwise_kind<erf>
    ins(%v : tensor<3xf32>) outs(%v : tensor<3xf32>) -> tensor<3xf32>
  // CHECK-NEXT: linalg.contract indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>,
  %3 = linalg.contract indexing_maps = [affine_map<(m, k) -> (k, m)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>]
    ins(%a, %v : tensor<3x3xf32>, tensor<3xf32>) outs(%v : tensor<3xf32>) -> tensor<3xf32>
  return
}

// CHECK-LABEL: func @relayout
func.func @relayout(%a: tensor<7x?xi8>, %p: tensor<?x2x4x?xi8>, %n: index, %pad: i8) {
  // CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg3 : i8) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, %arg2] into %arg1
  %0 = linalg.pack %a padding_value(%pad : i8) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, %n]
    into %p : tensor<7x?xi8> -> tensor<?x2x4x?xi8>
  // CHECK-NEXT: %unpack = linalg.unpack %arg0 inner_dims_pos = [] inner_tiles = [] into %arg0
  %1 = linalg.unpack %a outer_dims_perm = [] inner_dims_pos = [] inner_tiles = [] into %a : tensor<7x?xi8> -> tensor<7x?xi8>
  // CHECK-NEXT: linalg.softmax dimension(1) ins(%arg0 : tensor<7x?xi8>) outs(%arg0 : tensor<7x?xi8>) -> tensor<7x?xi8>
  %2 = linalg.softmax dimension(1) ins(%a : tensor<7x?xi8>) outs(%a : tensor<7x?xi8>) -> tensor<7x?xi8>
  return
}
