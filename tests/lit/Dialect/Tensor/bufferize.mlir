// RUN: mlopt %s --tensor-bufferize --verify-semantics | FileCheck %s

// With no analysis, a write always goes to a new buffer.
// CHECK-LABEL: func @insert(%arg0: tensor<4xf32>,
// CHECK-DAG:     %[[OLD:.*]] = bufferization.to_buffer %arg0 : tensor<4xf32> to memref<4xf32>
// CHECK-DAG:     %[[NEW:.*]] = memref.alloc()
// CHECK:         memref.copy %[[OLD]], %[[NEW]]
// CHECK-NEXT:    memref.store %arg1, %[[NEW]]
// CHECK-NEXT:    bufferization.to_tensor %[[NEW]]
func.func @insert(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @static_temporary_is_hoisted(
// CHECK:         memref.alloc()
// CHECK:         scf.for
// CHECK-NOT:       memref.alloc
// CHECK:         return
func.func @static_temporary_is_hoisted(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %x) -> f32 {
    %pair = tensor.from_elements %so_far, %x : tensor<2xf32>
    %first = tensor.extract %pair[%c0] : tensor<2xf32>
    scf.yield %first : f32
  }
  return %r : f32
}

// The next trip still reads this trip's buffer.
// CHECK-LABEL: func @carried_buffer_stays(
// CHECK-NOT:     memref.alloc
// CHECK:         scf.for
// CHECK:           memref.alloc()
func.func @carried_buffer_stays(%t: tensor<8xf32>, %x: f32, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %t) -> tensor<8xf32> {
    %new = tensor.insert %x into %so_far[%i] : tensor<8xf32>
    scf.yield %new : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
