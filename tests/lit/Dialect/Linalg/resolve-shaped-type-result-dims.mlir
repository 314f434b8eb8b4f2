// RUN: mlopt %s --resolve-shaped-type-result-dims --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @through_a_matmul_and_a_pad
// CHECK:         %dim = tensor.dim %arg1, %c1
// CHECK-NEXT:    %[[SIZE:.*]] = affine.apply affine_map<()[s0] -> (s0 + 3)>()[%dim]
// CHECK-NEXT:    return %[[SIZE]]
func.func @through_a_matmul_and_a_pad(%a: tensor<2x3xf32>, %b: tensor<3x?xf32>, %c: tensor<2x?xf32>, %k: f32) -> index {
  %c1 = arith.constant 1 : index
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x?xf32>) outs(%c : tensor<2x?xf32>) -> tensor<2x?xf32>
  %1 = tensor.pad %0 low[0, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %k : f32
  } : tensor<2x?xf32> to tensor<2x?xf32>
  %size = tensor.dim %1, %c1 : tensor<2x?xf32>
  return %size : index
}

// A result is as large as its init, however few of the elements the loops reach.
// CHECK-LABEL: func @indexed_by_an_expression
// CHECK:         tensor.dim %arg1, %c0
func.func @indexed_by_an_expression(%x: tensor<?xf32>, %y: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%x : tensor<?xf32>) outs(%y : tensor<?xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<?xf32>
  %size = tensor.dim %0, %c0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: module @size_defined_by_itself
// CHECK:         tensor.empty(%dim)
module @size_defined_by_itself {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%size) : tensor<?xf32>
  %size = tensor.dim %0, %c0 : tensor<?xf32>
  vector.print %size : index
}
