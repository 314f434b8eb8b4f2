// RUN: mlopt %s --hlo-one-shot-bufferize | FileCheck %s

// A dimension that is shorter than the result's, or new, gets the stride 0.
// CHECK-LABEL: func @dense_operand(
// CHECK:         %[[COLUMNS:.*]] = memref.dim %arg0, %c1
// CHECK:         %[[ROW:.*]] = arith.muli %c1{{.*}}, %[[COLUMNS]]
// CHECK-NOT:     arith.muli
// CHECK:         %[[REPEATS:.*]] = arith.cmpi slt, %c2,
// CHECK-NEXT:    %[[FIRST:.*]] = arith.select %[[REPEATS]], %c0, %[[ROW]]
// CHECK:         memref.reinterpret_cast %arg0 to offset: [0], sizes: [%{{.*}}, 5, %{{.*}}], strides: [%[[FIRST]], %c0, %{{.*}}] : memref<2x?xf32> to memref<?x5x?xf32, strided<[?, ?, ?]>>
func.func @dense_operand(%m: memref<2x?xf32>, %shape: tensor<3xindex>, %i: index) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<2x?xf32> to tensor<2x?xf32>
  %r = "mhlo.dynamic_broadcast_in_dim"(%t, %shape) {broadcast_dimensions = dense<[0, 2]> : tensor<2xi64>}
      : (tensor<2x?xf32>, tensor<3xindex>) -> tensor<?x5x?xf32>
  %x = tensor.extract %r[%i, %i, %i] : tensor<?x5x?xf32>
  return %x : f32
}

// CHECK-LABEL: func @unranked_operand(
// CHECK:         %[[RANKED:.*]] = memref.cast %arg0 : memref<*xf32, 1> to memref<?xf32, strided<[?], offset: ?>, 1>
// CHECK:         memref.extract_strided_metadata %[[RANKED]]
// CHECK:         memref.reinterpret_cast %base_buffer to offset: [%offset], {{.*}} to memref<?x?xf32, strided<[?, ?], offset: ?>, 1>
func.func @unranked_operand(%m: memref<*xf32, 1>, %shape: tensor<2xindex>, %i: index) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<*xf32, 1> to tensor<*xf32>
  %r = "mhlo.dynamic_broadcast_in_dim"(%t, %shape) {broadcast_dimensions = dense<1> : tensor<1xi64>}
      : (tensor<*xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %x = tensor.extract %r[%i, %i] : tensor<?x?xf32>
  return %x : f32
}
