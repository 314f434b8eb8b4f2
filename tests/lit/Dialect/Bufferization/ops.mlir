// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK-LABEL: func @tensors
func.func @tensors(%t: tensor<?xi32>, %m: memref<?xi32>, %n: index) {
  // CHECK: alloc_tensor(%arg2) size_hint=%arg2 {memory_space = 3 : i64} : tensor<?xi32>
  %0 = bufferization.alloc_tensor(%n) size_hint=%n {memory_space = 3} : tensor<?xi32>
  // CHECK: alloc_tensor() copy(%arg0) : tensor<?xi32>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<?xi32>
  // CHECK: to_tensor %arg1 restrict writable : memref<?xi32> to tensor<?xi32>
  %2 = bufferization.to_tensor %m restrict writable : memref<?xi32> to tensor<?xi32>
  // CHECK: to_buffer %arg0 read_only : tensor<?xi32> to memref<?xi32>
  %3 = bufferization.to_buffer %t read_only : tensor<?xi32> to memref<?xi32>
  // CHECK: materialize_in_destination %arg0 in %0 : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %4 = bufferization.materialize_in_destination %t in %0 : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  // CHECK: materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<?xi32>, memref<?xi32>) -> ()
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?xi32>, memref<?xi32>) -> ()
  // CHECK: dealloc_tensor %1 : tensor<?xi32>
  bufferization.dealloc_tensor %1 : tensor<?xi32>
  return
}

// CHECK-LABEL: func @buffers
func.func @buffers(%m: memref<4xi32>, %c: i1) {
  // CHECK: %0 = bufferization.clone %arg0 : memref<4xi32> to memref<?xi32>
  %0 = bufferization.clone %m : memref<4xi32> to memref<?xi32>
  // CHECK: %1 = bufferization.dealloc (%0 : memref<?xi32>) if (%arg1) retain (%arg0 : memref<4xi32>)
  %1 = bufferization.dealloc (%0 : memref<?xi32>) if (%c) retain (%m : memref<4xi32>)
  // CHECK: %2 = bufferization.dealloc retain (%arg0 : memref<4xi32>)
  %2 = bufferization.dealloc retain (%m : memref<4xi32>)
  // CHECK-NEXT: bufferization.dealloc{{$}}
  bufferization.dealloc
  return
}
