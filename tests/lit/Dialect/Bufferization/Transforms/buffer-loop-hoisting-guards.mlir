// An allocation that may fail leaves only a loop that is sure to run it.
// RUN: mlopt %s --buffer-loop-hoisting | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: mlopt %s --buffer-loop-hoisting=prove-sizes | FileCheck %s --check-prefixes=CHECK,PROVEN

// CHECK-LABEL: func @loop_may_not_run
// PLAIN-NEXT:    memref.alloc(
// CHECK-NEXT:    scf.for
// PROVEN-NEXT:     memref.alloc(
// CHECK-NEXT:      memref.alloca(
func.func @loop_may_not_run(%n: index) {
  scf.for %i = %n to %n step %n {
    %heap = memref.alloc(%n) : memref<?xi32>
    %stack = memref.alloca(%n) : memref<?xi32>
  }
  return
}

// CHECK-LABEL: func @loop_always_runs
// CHECK-NEXT:    memref.alloc(
// CHECK-NEXT:    memref.alloca(
// CHECK-NEXT:    affine.for
func.func @loop_always_runs(%n: index) {
  affine.for %i = 0 to 2 {
    %heap = memref.alloc(%n) : memref<?xi32>
    %stack = memref.alloca(%n) : memref<?xi32>
  }
  return
}

// CHECK-LABEL: func @branch_in_the_loop
// CHECK:         scf.if
// CHECK-NEXT:      memref.alloc(
func.func @branch_in_the_loop(%c: i1) {
  affine.for %i = 0 to 2 {
    scf.if %c {
      %a = memref.alloc() : memref<4xi32>
    }
  }
  return
}

// Only a static heap buffer could share an arena.
// CHECK-LABEL: func @kept_for_an_arena
// CHECK-NEXT:    memref.alloc(%arg0)
// CHECK-NEXT:    memref.alloca()
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      memref.alloc()
func.func @kept_for_an_arena(%n: index) attributes {mlopt.tight_lifetimes} {
  affine.for %i = 0 to 2 {
    %static = memref.alloc() : memref<4xi32>
    %dynamic = memref.alloc(%n) : memref<?xi32>
    %stack = memref.alloca() : memref<4xi32>
  }
  return
}

// CHECK-LABEL: func @region_that_says_nothing_of_its_control_flow
// CHECK:         linalg.map
// CHECK:           memref.alloc()
func.func @region_that_says_nothing_of_its_control_flow(%m: memref<4xi32>) {
  affine.for %i = 0 to 2 {
    linalg.map outs(%m : memref<4xi32>) (%old: i32) {
      %a = memref.alloc() : memref<4xi32>
      linalg.yield %old : i32
    }
  }
  return
}
