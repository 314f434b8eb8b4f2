// RUN: mlopt %s --optimize-allocation-liveness | FileCheck %s

// CHECK-LABEL: func @after_the_last_alias
// CHECK: %[[VIEWED:.*]] = memref.alloc
// CHECK-NEXT: %[[STORED:.*]] = memref.alloc
// CHECK: scf.if
// CHECK: }
// CHECK-NEXT: memref.dealloc %[[VIEWED]]
// CHECK: memref.copy
// CHECK-NEXT: memref.dealloc %[[STORED]]
func.func @after_the_last_alias(%c: i1, %out: memref<?xi32>, %slot: memref<memref<4xi32>>) {
  %viewed = memref.alloc() : memref<4xi32>
  %stored = memref.alloc() : memref<4xi32>
  memref.store %stored, %slot[] : memref<memref<4xi32>>
  %view = memref.cast %viewed : memref<4xi32> to memref<?xi32>
  scf.if %c {
    memref.copy %view, %out : memref<?xi32> to memref<?xi32>
  }
  %loaded = memref.load %slot[] : memref<memref<4xi32>>
  memref.copy %loaded, %out : memref<4xi32> to memref<?xi32>
  memref.dealloc %viewed : memref<4xi32>
  memref.dealloc %stored : memref<4xi32>
  return
}

// CHECK-LABEL: func @these_stay
// CHECK: arith.addi
// CHECK-NEXT: memref.dealloc %arg0
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.dealloc
func.func @these_stay(%given: memref<i32>, %c: i1) {
  %a = memref.alloc() : memref<i32>
  memref.copy %given, %a : memref<i32> to memref<i32>
  %x = memref.load %a[] : memref<i32>
  %y = arith.addi %x, %x : i32
  memref.dealloc %given : memref<i32>
  scf.if %c {
    memref.dealloc %a : memref<i32>
  }
  return
}
