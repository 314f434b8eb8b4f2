// RUN: mlopt %s --run | FileCheck %s --match-full-lines

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %factorial = scf.parallel (%i) = (%c1) to (%c5) step (%c1) init (%c1) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %p = arith.muli %a, %b : index
      scf.reduce.return %p : index
    }
  }
  // CHECK: 24
  vector.print %factorial : index

  %zero = arith.constant 0 : i8
  %far = arith.constant 200 : i8
  %step = arith.constant 50 : i8
  %last = scf.for unsigned %i = %zero to %far step %step iter_args(%seen = %zero) -> i8 : i8 {
    scf.yield %i : i8
  }
  // CHECK-NEXT: -106
  vector.print %last : i8

  // Atomic updates of one element do not race.
  %count = memref.alloca() : memref<i8>
  memref.store %zero, %count[] : memref<i8>
  scf.forall (%i, %j) in (1, 2) {
    %old = memref.atomic_rmw addi %step, %count[] : (i8, memref<i8>) -> i8
  }
  %r26 = memref.load %count[] : memref<i8>
  // CHECK-NEXT: 100
  vector.print %r26 : i8

  %total = affine.for %i = 1 to min affine_map<()[s0] -> (s0 * 2, 8)>()[%c5] step 3 iter_args(%sum = %c0) -> index {
    %digits:2 = affine.delinearize_index %i into (3) : index, index
    %swapped = affine.linearize_index [%digits#1, %digits#0] by (10) : index
    %next = affine.if affine_set<(d0) : (d0 mod 2 - 1 == 0)>(%i) -> index {
      %more = arith.addi %sum, %swapped : index
      affine.yield %more : index
    } else {
      affine.yield %sum : index
    }
    affine.yield %next : index
  }
  // CHECK-NEXT: 22
  vector.print %total : index
  return
}
