// RUN: mlopt %s --split-input-file --buffer-deallocation | FileCheck %s

// CHECK-LABEL: func @clones_at_a_merge
// CHECK-NEXT: %[[EARLY:.*]] = bufferization.clone %arg1
// CHECK: ^bb1:
// CHECK-NEXT: memref.dealloc %[[EARLY]]
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: bufferization.clone %[[NEW]]
// CHECK-NEXT: memref.dealloc %[[NEW]]
// CHECK: %[[V:.*]] = memref.load %[[MERGED:.*]][
// CHECK-NEXT: memref.dealloc %[[MERGED]]
// CHECK-NEXT: vector.print %[[V]]
func.func @clones_at_a_merge(%c: i1, %a: memref<4xi32>, %i: index) {
  cf.cond_br %c, ^new, ^join(%a : memref<4xi32>)
^new:
  %0 = memref.alloc() : memref<4xi32>
  memref.copy %a, %0 : memref<4xi32> to memref<4xi32>
  cf.br ^join(%0 : memref<4xi32>)
^join(%m: memref<4xi32>):
  %v = memref.load %m[%i] : memref<4xi32>
  vector.print %v : i32
  return
}

// CHECK-LABEL: func @moves_a_free
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: vector.print
// CHECK-NEXT: return
func.func @moves_a_free(%i: index) {
  %0 = memref.alloc() : memref<4xi32>
  %v = memref.load %0[%i] : memref<4xi32>
  vector.print %v : i32
  memref.dealloc %0 : memref<4xi32>
  return
}

// -----

// The store must reach %a, so a flag takes the place of the clone.
// CHECK-LABEL: func @writes_through_the_merge
// CHECK-NOT: bufferization.clone
// CHECK: memref.store
// CHECK: scf.if %{{.*}}#1
// CHECK-NEXT: memref.dealloc
func.func @writes_through_the_merge(%c: i1, %a: memref<4xi32>, %i: index, %v: i32) {
  %0 = scf.if %c -> memref<4xi32> {
    %new = memref.alloc() : memref<4xi32>
    scf.yield %new : memref<4xi32>
  } else {
    scf.yield %a : memref<4xi32>
  }
  memref.store %v, %0[%i] : memref<4xi32>
  return
}
