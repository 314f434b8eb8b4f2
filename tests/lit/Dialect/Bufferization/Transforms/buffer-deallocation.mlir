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

// -----

// The store comes before there are two buffers.
// CHECK-LABEL: func @writes_before_the_merge
// CHECK-COUNT-2: bufferization.clone
func.func @writes_before_the_merge(%c: i1, %a: memref<i32>, %v: i32) {
  %0 = scf.if %c -> memref<i32> {
    %new = memref.alloc() : memref<i32>
    memref.store %v, %new[] : memref<i32>
    scf.yield %new : memref<i32>
  } else {
    scf.yield %a : memref<i32>
  }
  %read = memref.load %0[] : memref<i32>
  return
}

// CHECK-LABEL: func @returned_to_an_unknown_caller
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: return
func.func @returned_to_an_unknown_caller() -> memref<i32> {
  %new = memref.alloc() : memref<i32>
  return %new : memref<i32>
}

// CHECK-LABEL: func @freed_where_the_branches_meet
// CHECK: ^bb2:
// CHECK-NEXT: arith.constant
// CHECK-NEXT: memref.dealloc
func.func @freed_where_the_branches_meet(%c: i1) {
  %new = memref.alloc() : memref<i32>
  cf.cond_br %c, ^reads, ^join
^reads:
  %read = memref.load %new[] : memref<i32>
  cf.br ^join
^join:
  %one = arith.constant 1 : i32
  return
}

// -----

func.func private @may_write(memref<i32>)

// CHECK-LABEL: func @original_is_written_after_the_merge
// CHECK-NOT: bufferization.clone
func.func @original_is_written_after_the_merge(%c: i1, %a: memref<i32>) {
  %0 = scf.if %c -> memref<i32> {
    %new = memref.alloc() : memref<i32>
    scf.yield %new : memref<i32>
  } else {
    scf.yield %a : memref<i32>
  }
  call @may_write(%a) : (memref<i32>) -> ()
  %read = memref.load %0[] : memref<i32>
  return
}

// -----

// CHECK-LABEL: func @returned_on_one_path
// CHECK: memref.dealloc
func.func @returned_on_one_path(%c: i1, %a: memref<i32>) -> memref<i32> {
  %new = memref.alloc() : memref<i32>
  %either = arith.select %c, %a, %new : memref<i32>
  return %either : memref<i32>
}

// -----

// CHECK-LABEL: func @used_on_two_ways_out
// CHECK-COUNT-2: memref.dealloc
func.func @used_on_two_ways_out(%c: i1) {
  %new = memref.alloc() : memref<i32>
  cf.cond_br %c, ^left, ^right
^left:
  %a = memref.load %new[] : memref<i32>
  return
^right:
  %b = memref.load %new[] : memref<i32>
  return
}

// -----

// Each clone is made before the branch knows its way, and is freed on the way that it does not take.
// CHECK-LABEL: func @both_edges_pass_a_clone
// CHECK: %[[A:.*]] = bufferization.clone %arg1
// CHECK-NEXT: %[[B:.*]] = bufferization.clone %arg2
// CHECK-DAG: memref.dealloc %[[A]]
// CHECK-DAG: memref.dealloc %[[B]]
func.func @both_edges_pass_a_clone(%c: i1, %a: memref<i32>, %b: memref<i32>) {
  cf.cond_br %c, ^new, ^given
^given:
  cf.cond_br %c, ^join(%a : memref<i32>), ^join(%b : memref<i32>)
^new:
  %new = memref.alloc() : memref<i32>
  cf.br ^join(%new : memref<i32>)
^join(%m: memref<i32>):
  return
}
