// RUN: mlopt %s --ownership-based-buffer-deallocation --canonicalize --buffer-deallocation-simplification | FileCheck %s --check-prefixes=CHECK,STATIC
// RUN: mlopt %s --ownership-based-buffer-deallocation=private-function-dynamic-ownership --canonicalize --buffer-deallocation-simplification | FileCheck %s --check-prefixes=CHECK,DYNAMIC

// CHECK-LABEL: func private @replaces_its_buffer
// CHECK: %[[LOOP:.*]]:2 = scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg1, %[[OWNED:.*]] = %false)
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: %[[BASE:base_buffer[_0-9]*]], {{.*}} = memref.extract_strided_metadata %[[OLD]]
// CHECK: bufferization.dealloc (%[[BASE]] : memref<i32>) if (%[[OWNED]])
// CHECK: scf.yield %[[NEW]], %true
// STATIC: scf.if %[[LOOP]]#1
// STATIC: bufferization.clone %[[LOOP]]#0
// DYNAMIC: return %[[LOOP]]#0, %[[LOOP]]#1 : memref<4xi32>, i1
func.func private @replaces_its_buffer(%n: index, %first: memref<4xi32>) -> memref<4xi32> {
  %limit = arith.constant 9 : index
  %0 = scf.for %i = %n to %limit step %n iter_args(%old = %first) -> memref<4xi32> {
    %new = memref.alloc() : memref<4xi32>
    memref.copy %old, %new : memref<4xi32> to memref<4xi32>
    scf.yield %new : memref<4xi32>
  }
  return %0 : memref<4xi32>
}

// CHECK-LABEL: func @frees_a_result
// STATIC: bufferization.dealloc ({{.*}}) if (%true)
// DYNAMIC: %[[CALL:.*]]:2 = call
// DYNAMIC: bufferization.dealloc ({{.*}}) if (%[[CALL]]#1)
func.func @frees_a_result(%n: index, %m: memref<4xi32>) {
  %0 = call @replaces_its_buffer(%n, %m) : (index, memref<4xi32>) -> memref<4xi32>
  return
}

// CHECK-LABEL: func @masked
// CHECK: vector.mask %arg1 { vector.transfer_read
func.func @masked(%m: memref<4xi32>, %mask: vector<4xi1>, %i: index, %pad: i32) -> vector<4xi32> {
  %0 = vector.mask %mask { vector.transfer_read %m[%i], %pad : memref<4xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  return %0 : vector<4xi32>
}
