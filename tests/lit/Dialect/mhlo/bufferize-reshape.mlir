// RUN: mlopt %s --hlo-one-shot-bufferize | FileCheck %s

// memref.reshape gives a ranked result only for a shape of static length.
// CHECK-LABEL: func @shape_of_unknown_length(
// CHECK:         %[[SHAPE:.*]] = memref.cast %arg1 : memref<?xindex> to memref<2xindex>
// CHECK-NEXT:    memref.reshape %arg0(%[[SHAPE]])
func.func @shape_of_unknown_length(%t: tensor<?xf32>, %shape: tensor<?xindex>) -> tensor<?x?xf32> {
  %r = "mhlo.dynamic_reshape"(%t, %shape) : (tensor<?xf32>, tensor<?xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func @memory_space_is_kept(
// CHECK:         memref.reshape %arg0({{.*}} -> memref<*xf32, 1>
// CHECK-NEXT:    memref.cast {{.*}} to memref<2x3xf32, 1>
func.func @memory_space_is_kept(%m: memref<*xf32, 1>, %i: index) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<*xf32, 1> to tensor<*xf32>
  %r = "mhlo.reshape"(%t) : (tensor<*xf32>) -> tensor<2x3xf32>
  %x = tensor.extract %r[%i, %i] : tensor<2x3xf32>
  return %x : f32
}
