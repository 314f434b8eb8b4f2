// RUN: mlopt %s --vector-bufferize --verify-semantics | FileCheck %s

// CHECK: bufferization.to_buffer %arg0
// CHECK: %[[V:.*]] = vector.transfer_read %{{.*}} : memref<?xf32>
// CHECK: %[[NEW:.*]] = memref.alloc(
// CHECK: memref.copy %{{.*}}, %[[NEW]]
// CHECK: vector.transfer_write %[[V]], %[[NEW]]
func.func @move_a_pair(%t: tensor<?xf32>, %from: index, %to: index, %pad: f32) -> tensor<?xf32> {
  %v = vector.transfer_read %t[%from], %pad : tensor<?xf32>, vector<2xf32>
  %r = vector.transfer_write %v, %t[%to] : vector<2xf32>, tensor<?xf32>
  return %r : tensor<?xf32>
}
