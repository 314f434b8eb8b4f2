// RUN: mlopt %s --buffer-loop-hoisting | FileCheck %s

// CHECK-LABEL: func @as_far_as_the_size_allows
// CHECK-NEXT: memref.alloca() : memref<4xi32>
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc(%{{.*}}) : memref<?xi32>
// CHECK-NEXT: scf.for
func.func @as_far_as_the_size_allows(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %static = memref.alloca() : memref<4xi32>
      %dynamic = memref.alloc(%i) : memref<?xi32>
    }
  }
  return
}

// CHECK-LABEL: func @not_out_of_parallel_loops
// CHECK-NEXT: scf.forall
// CHECK-NEXT: memref.alloc
// CHECK: scf.parallel
// CHECK-NEXT: memref.alloc
// CHECK: affine.parallel
// CHECK-NEXT: memref.alloc
func.func @not_out_of_parallel_loops(%n: index) {
  scf.forall (%i) in (3) {
    %0 = memref.alloc() : memref<4xi32>
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    %0 = memref.alloc() : memref<4xi32>
  }
  affine.parallel (%i) = (0) to (3) {
    %0 = memref.alloc() : memref<4xi32>
  }
  return
}

// CHECK-LABEL: func @carried_freed_or_stored
// CHECK-NOT: memref.alloc
// CHECK: scf.for
func.func @carried_freed_or_stored(%n: index, %a: memref<4xi32>, %slots: memref<?xmemref<4xi32>>) {
  %0 = scf.for %i = %n to %n step %n iter_args(%old = %a) -> memref<4xi32> {
    %freed = memref.alloc() : memref<4xi32>
    memref.dealloc %freed : memref<4xi32>
    %stored = memref.alloc() : memref<4xi32>
    memref.store %stored, %slots[%i] : memref<?xmemref<4xi32>>
    %carried = memref.alloc() : memref<4xi32>
    scf.yield %carried : memref<4xi32>
  }
  return
}
