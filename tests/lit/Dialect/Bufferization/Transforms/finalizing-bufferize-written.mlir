// RUN: mlopt %s --finalizing-bufferize | FileCheck %s

// A write to the buffer of a tensor must not reach the memref that the tensor was made from.
// CHECK-LABEL: func @buffer_is_written(
// CHECK:         %[[SIZE:.*]] = memref.dim %arg0
// CHECK-NEXT:    %[[COPY:.*]] = memref.alloc(%[[SIZE]])
// CHECK-NEXT:    memref.copy %arg0, %[[COPY]]
// CHECK-NEXT:    memref.store %arg1, %[[COPY]]
func.func @buffer_is_written(%m: memref<?xi32>, %x: i32, %i: index) {
  %t = bufferization.to_tensor %m : memref<?xi32> to tensor<?xi32>
  %b = bufferization.to_buffer %t : tensor<?xi32> to memref<?xi32>
  memref.store %x, %b[%i] : memref<?xi32>
  return
}
