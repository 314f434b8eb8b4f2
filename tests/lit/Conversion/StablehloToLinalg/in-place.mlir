// RUN: mlopt %s --bufferize-pipeline --split-input-file --verify-semantics | FileCheck %s

// A donated cache is updated where it is, through JAX's small function.
// CHECK-LABEL: @donated
// CHECK-NOT:     {{alloc|call}}
// CHECK:         %[[ROW:.*]] = memref.subview %arg0
// CHECK-NEXT:    memref.copy %arg1, %[[ROW]]
// CHECK-NEXT:    return
// CHECK-NOT:   @update
func.func @donated(%cache: tensor<8x4xf32> {tf.aliasing_output = 0 : i32}, %row: tensor<1x4xf32>, %at: tensor<i32>) -> tensor<8x4xf32> {
  %r = call @update(%cache, %row, %at) : (tensor<8x4xf32>, tensor<1x4xf32>, tensor<i32>) -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}
func.func private @update(%cache: tensor<8x4xf32>, %row: tensor<1x4xf32>, %at: tensor<i32>) -> tensor<8x4xf32> {
  %r = stablehlo.dynamic_update_slice %cache, %row, %at, %at : (tensor<8x4xf32>, tensor<1x4xf32>, tensor<i32>, tensor<i32>) -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}

// -----

// One that is not donated stays the caller's. It is copied once, and the loop allocates nothing.
// CHECK-LABEL: @lent
// CHECK:         %[[COPY:.*]] = memref.alloc() {{.*}} : memref<8x4xui32>
// CHECK:         memref.copy %arg0, %[[COPY]]
// CHECK:         scf.for
// CHECK-NOT:       {{memref.alloc|memref.copy}}
// CHECK:         return %[[COPY]]
func.func @lent(%table: tensor<8x4xui32>, %at: tensor<3x1xi32>, %rows: tensor<3x4xui32>) -> tensor<8x4xui32> {
  %r = "stablehlo.scatter"(%table, %at, %rows) <{scatter_dimension_numbers = #stablehlo.scatter<
    update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<ui32>, %new: tensor<ui32>):
    %sum = stablehlo.add %old, %new : tensor<ui32>
    stablehlo.return %sum : tensor<ui32>
  }) : (tensor<8x4xui32>, tensor<3x1xi32>, tensor<3x4xui32>) -> tensor<8x4xui32>
  return %r : tensor<8x4xui32>
}

// -----

// A sort needs one spare row.
// CHECK-LABEL: @sort
// CHECK:         memref.alloc() {{.*}} : memref<9xf32>
// CHECK-NOT:     memref.alloc
func.func @sort(%t: tensor<3x9xf32> {tf.aliasing_output = 0 : i32}) -> tensor<3x9xf32> {
  %r = "stablehlo.sort"(%t) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %less = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<3x9xf32>) -> tensor<3x9xf32>
  return %r : tensor<3x9xf32>
}
