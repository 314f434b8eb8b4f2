// RUN: mlopt %s --buffer-deallocation --split-input-file --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t

// CHECK-LABEL: func @freed_where_the_paths_meet(
// CHECK-NOT:     memref.dealloc
// CHECK:       ^bb3:
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    return
func.func @freed_where_the_paths_meet(%c: i1, %x: i32, %out: memref<i32>) {
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  cf.cond_br %c, ^left, ^right
^left:
  memref.copy %a, %out : memref<i32> to memref<i32>
  cf.br ^join
^right:
  memref.copy %out, %a : memref<i32> to memref<i32>
  cf.br ^join
^join:
  return
}

// -----

// CHECK-LABEL: func @paths_never_meet(
// CHECK:         memref.copy
// CHECK:         memref.dealloc
// CHECK:         return
// CHECK:         memref.copy
// CHECK:         memref.dealloc
func.func @paths_never_meet(%c: i1, %x: i32, %out: memref<i32>) {
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  cf.cond_br %c, ^left, ^right
^left:
  memref.copy %a, %out : memref<i32> to memref<i32>
  return
^right:
  memref.copy %out, %a : memref<i32> to memref<i32>
  return
}

// -----

// Every write comes before the clones, so they do not show.
// CHECK-LABEL: func @written_before_it_is_handed_on(
// CHECK-COUNT-2: bufferization.clone
func.func @written_before_it_is_handed_on(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %y = memref.load %a[] : memref<i32>
  %twice = arith.addi %y, %y : i32
  memref.store %twice, %a[] : memref<i32>
  cf.br ^join(%a : memref<i32>)
^right:
  %b = memref.alloc() : memref<i32>
  memref.store %x, %b[] : memref<i32>
  cf.br ^join(%b : memref<i32>)
^join(%either: memref<i32>):
  %z = memref.load %either[] : memref<i32>
  return %z : i32
}

// -----

// %first is known to need a clone by the time that %b is followed, and %second is not.
// CHECK-LABEL: func @two_receivers(
// CHECK-COUNT-4: bufferization.clone
func.func @two_receivers(%c: i1, %x: i32, %lent: memref<i32>) -> (i32, i32) {
  cf.cond_br %c, ^left, ^right
^left:
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  cf.br ^join(%a, %lent : memref<i32>, memref<i32>)
^right:
  %b = memref.alloc() : memref<i32>
  memref.store %x, %b[] : memref<i32>
  cf.br ^join(%b, %b : memref<i32>, memref<i32>)
^join(%first: memref<i32>, %second: memref<i32>):
  %y = memref.load %first[] : memref<i32>
  %z = memref.load %second[] : memref<i32>
  return %y, %z : i32, i32
}

// -----

// CHECK-LABEL: func @reallocated(
// CHECK-NOT:     memref.realloc
// CHECK:         memref.dealloc
func.func @reallocated(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc(%c2) : memref<?xi32>
  memref.store %x, %a[%c0] : memref<?xi32>
  %b = memref.realloc %a : memref<?xi32> to memref<4xi32>
  %y = memref.load %b[%c0] : memref<4xi32>
  memref.dealloc %b : memref<4xi32>
  return %y : i32
}
