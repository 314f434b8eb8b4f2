// Why a buffer stays on the heap. One with no warning moves into the arena.
// RUN: mlopt %s --allow-unregistered-dialect --plan-memory=arena-argument --verify-diagnostics | FileCheck %s

!m = memref<4xi8>

func.func @sizes(%n: index, %bounded: index {mlopt.bound = array<i64: 8>}, %rows: memref<?xi8>, %c: i1) {
  %c0 = arith.constant 0 : index
  // expected-warning @+1 {{since the size of its elements is not known}}
  %handles = memref.alloc(%n) : memref<?x!m>
  // expected-warning @+1 {{since the size of its elements is not known}}
  %scalable = memref.alloc() : memref<vector<[4]xi8>>
  %always = memref.alloc(%n) : memref<?xi8>
  scf.for %i = %c0 to %bounded step %n {
    %in_a_loop = memref.alloc(%n) : memref<?xi8>
    %product = arith.muli %i, %n : index
    // expected-warning @+1 {{since its size changes from trip to trip, with no known bound}}
    %growing = memref.alloc(%product) : memref<?xi8>
  }
  scf.if %c {
    %count = memref.dim %rows, %c0 : memref<?xi8>
    %of_a_dimension = memref.alloc(%count) : memref<?xi8>
    %of_a_bounded_integer = memref.alloc(%bounded) : memref<?xi8>
  }
  cf.cond_br %c, ^guarded, ^done
^guarded:
  // expected-warning @+1 {{since its size depends on an integer argument}}
  %guarded = memref.alloc(%n) : memref<?xi8>
  cf.br ^done
^done:
  return
}

func.func @unknown_ops(%c: i1) {
  // expected-warning @+1 {{since its address is taken, or it escapes}}
  %passed = memref.alloc() : !m
  "foreign.use"(%passed) : (!m) -> ()
  // expected-warning @+1 {{since its address is taken, or it escapes}}
  %captured = memref.alloc() : !m
  "foreign.later"() ({
    // expected-warning @+1 {{since the op around it may run its region at any time}}
    %inside = memref.alloc() : !m
    memref.copy %captured, %inside : !m to !m
    "foreign.end"() : () -> ()
  }) : () -> ()
  // expected-warning @+1 {{since its address is taken, or it escapes}}
  %conditional = memref.alloc() : !m
  bufferization.dealloc (%conditional : !m) if (%c)
  return
}

// CHECK-LABEL: func @shared_frees(
// CHECK:         %[[SHARED:.*]] = arith.select
// CHECK:         memref.dealloc %[[SHARED]]
// CHECK-NOT:     memref.dealloc
// CHECK:         return
func.func @shared_frees(%given: !m, %c: i1) {
  // expected-warning @+1 {{since its free may also free a buffer that stays}}
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %d = memref.alloc() : !m
  %shared = arith.select %c, %a, %given : !m
  %never_freed = arith.select %c, %a, %b : !m
  %own = scf.if %c -> !m {
    scf.yield %b : !m
  } else {
    scf.yield %d : !m
  }
  memref.dealloc %shared : !m
  memref.dealloc %own : !m
  return
}

// With no mark, a guarded free may be meant for the argument.
// CHECK-LABEL: func @may_free_its_argument(
// CHECK:         scf.if
// CHECK-NEXT:      memref.dealloc
func.func @may_free_its_argument(%given: !m, %c: i1, %frees: i1) {
  // expected-warning @+1 {{since its free may also free a buffer that stays}}
  %new = memref.alloc() : !m
  %either = arith.select %c, %new, %given : !m
  scf.if %frees {
    memref.dealloc %either : !m
  }
  return
}

// What an unknown op makes of an owned buffer may be owned too.
// CHECK-LABEL: func @frees_through_an_unknown_op(
// CHECK:         memref.dealloc
func.func @frees_through_an_unknown_op(%c: i1) {
  // expected-warning @+1 {{since its address is taken, or it escapes}}
  %hidden = memref.alloc() : !m
  // expected-warning @+1 {{since its free may also free a buffer that stays}}
  %new = memref.alloc() : !m
  %view = "test.view"(%hidden) : (!m) -> !m
  %either = arith.select %c, %new, %view : !m
  memref.dealloc %either {mlopt.if_owned} : !m
  return
}

// The integers come after all the dimensions.
// CHECK-LABEL: func @asks_for_its_size(
// CHECK-SAME:    mlopt.size = @asks_for_its_size_arena_bytes_0
// CHECK:       func.func @asks_for_its_size_arena_bytes_0(%arg0: index, %arg1: index, %arg2: index {mlopt.argument = 1 : i64}) -> index
// CHECK:         arith.maxsi %arg2,
func.func @asks_for_its_size(%unused: index, %n: i64, %m: memref<?x?xi8>) {
  %count = arith.index_cast %n : i64 to index
  %a = memref.alloc(%count) : memref<?xi8>
  return
}

func.func private @asks_for_its_size_arena_bytes()

// CHECK-LABEL: func private @nobody_calls(
// CHECK-SAME:    mlopt.size = @nobody_calls_arena_bytes
// CHECK:       func.func private @nobody_calls_arena_bytes(
func.func private @nobody_calls(%n: index) {
  %a = memref.alloc(%n) : memref<?xi8>
  return
}
