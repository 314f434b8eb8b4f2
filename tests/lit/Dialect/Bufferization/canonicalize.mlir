// RUN: mlopt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func @round_trip_casts_or_copies
// CHECK: %[[CAST:.*]] = memref.cast %arg0
// CHECK: %[[NEW:.*]] = memref.alloc() : memref<4xi32>
// CHECK: memref.copy %arg1, %[[NEW]]
// CHECK: return %[[CAST]], %[[NEW]]
!strided = memref<4xi32, strided<[?], offset: ?>>
func.func @round_trip_casts_or_copies(%plain: memref<4xi32>, %strided: !strided) -> (!strided, memref<4xi32>) {
  %0 = bufferization.to_tensor %plain : memref<4xi32> to tensor<4xi32>
  %1 = bufferization.to_buffer %0 : tensor<4xi32> to !strided
  %2 = bufferization.to_tensor %strided : !strided to tensor<4xi32>
  %3 = bufferization.to_buffer %2 : tensor<4xi32> to memref<4xi32>
  return %1, %3 : !strided, memref<4xi32>
}

// CHECK-LABEL: func @load_sees_a_store
// CHECK: tensor.extract %arg0
// CHECK: memref.store
// CHECK: memref.load
func.func @load_sees_a_store(%t: tensor<4xi32>, %u: tensor<4xi32>, %i: index, %j: index) -> i32 {
  %read = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %written = bufferization.to_buffer %u : tensor<4xi32> to memref<4xi32>
  %0 = memref.load %read[%i] : memref<4xi32>
  memref.store %0, %written[%i] : memref<4xi32>
  %1 = memref.load %written[%j] : memref<4xi32>
  return %1 : i32
}

// CHECK-LABEL: func @static_size_keeps_the_memory_space
// CHECK: alloc_tensor(%arg0) {memory_space = 1 : i64} : tensor<7x?xi32>
// CHECK: return %{{.*}}, %arg0
func.func @static_size_keeps_the_memory_space(%n: index) -> (tensor<?x?xi32>, index) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %0 = bufferization.alloc_tensor(%c7, %n) {memory_space = 1} : tensor<?x?xi32>
  %1 = tensor.dim %0, %c1 : tensor<?x?xi32>
  return %0, %1 : tensor<?x?xi32>, index
}

// CHECK-LABEL: func @clone_takes_over
// CHECK-NEXT: return %arg0
func.func @clone_takes_over(%m: memref<4xi32>) -> memref<4xi32> {
  %0 = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return %0 : memref<4xi32>
}

// CHECK-LABEL: func @clone_outlives_a_nested_free
// CHECK: bufferization.clone
func.func @clone_outlives_a_nested_free(%m: memref<4xi32>, %out: memref<4xi32>, %c: i1) {
  %0 = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  scf.if %c {
    memref.dealloc %m : memref<4xi32>
  }
  memref.copy %0, %out : memref<4xi32> to memref<4xi32>
  memref.dealloc %0 : memref<4xi32>
  return
}

// CHECK-LABEL: func @dealloc_entries
// CHECK-NEXT: %[[EITHER:.*]] = arith.ori %arg2, %arg3
// CHECK-NEXT: %[[OWNED:.*]] = bufferization.dealloc (%arg0 : memref<4xi32>) if (%[[EITHER]]) retain (%arg1 : memref<4xi32>)
// CHECK-NEXT: return %[[OWNED]], %[[OWNED]]
func.func @dealloc_entries(%a: memref<4xi32>, %b: memref<4xi32>, %p: i1, %q: i1) -> (i1, i1) {
  %false = arith.constant false
  %unused = memref.alloc() : memref<4xi32>
  %0:2 = bufferization.dealloc (%a, %b, %unused, %a : memref<4xi32>, memref<4xi32>, memref<4xi32>, memref<4xi32>)
      if (%p, %false, %p, %q) retain (%b, %b : memref<4xi32>, memref<4xi32>)
  return %0#0, %0#1 : i1, i1
}
