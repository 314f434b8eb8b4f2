// RUN: mlopt %s --canonicalize=top-down=false | FileCheck %s

// Each pattern belongs to the producer's dialect, and applies to a user that is visited first.

// CHECK-LABEL: func @element_of_fill
// CHECK-NEXT: return %arg1 : f32
func.func @element_of_fill(%t: tensor<4xf32>, %x: f32, %i: index) -> f32 {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %element = tensor.extract %filled[%i] : tensor<4xf32>
  return %element : f32
}

// CHECK-LABEL: func @size_of_buffer
// CHECK-NEXT: %[[SIZE:.*]] = tensor.dim %arg0, %arg1
// CHECK-NEXT: return %[[SIZE]]
func.func @size_of_buffer(%t: tensor<?xf32>, %i: index) -> index {
  %buffer = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  %size = memref.dim %buffer, %i : memref<?xf32>
  return %size : index
}
