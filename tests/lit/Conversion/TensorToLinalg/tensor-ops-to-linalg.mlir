// RUN: mlopt %s --convert-tensor-to-linalg --cse | FileCheck %s

// CHECK-LABEL: func @constant_margin
// CHECK:         %[[LOW:.*]] = arith.addi %dim, %arg1
// CHECK:         %[[SIZE:.*]] = arith.addi %[[LOW]], %c2
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty(%[[SIZE]]) : tensor<?x4xi32>
// CHECK:         %[[FILLED:.*]] = linalg.fill ins(%c7_i32 : i32) outs(%[[EMPTY]] :
// CHECK-NEXT:    tensor.insert_slice %arg0 into %[[FILLED]][%arg1, 1] [%dim, 3] [1, 1]
func.func @constant_margin(%x: tensor<?x3xi32>, %low: index) -> tensor<?x4xi32> {
  %0 = tensor.pad %x low[%low, 1] high[2, 0] {
  ^bb0(%i: index, %j: index):
    %seven = arith.constant 7 : i32
    tensor.yield %seven : i32
  } : tensor<?x3xi32> to tensor<?x4xi32>
  return %0 : tensor<?x4xi32>
}

// CHECK-LABEL: func @computed_margin
// CHECK:         tensor.generate
// CHECK:         tensor.insert_slice %arg0 into %generated[1] [3] [1]
func.func @computed_margin(%x: tensor<3xindex>) -> tensor<5xindex> {
  %0 = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<5xindex>
  return %0 : tensor<5xindex>
}

// An insertion cannot cut its source.
// CHECK-LABEL: func @negative_margin
// CHECK-NEXT:    tensor.pad
func.func @negative_margin(%x: tensor<3xf32>, %k: f32) -> tensor<3xf32> {
  %0 = tensor.pad %x low[-1] high[1] {
  ^bb0(%i: index):
    tensor.yield %k : f32
  } : tensor<3xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

// The body must run for the margin, and nowhere else.
// CHECK-LABEL: func @body_with_effects
// CHECK-NEXT:    tensor.pad
func.func @body_with_effects(%x: tensor<3xf32>, %k: f32) -> tensor<4xf32> {
  %0 = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    vector.print %i : index
    tensor.yield %k : f32
  } : tensor<3xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}
