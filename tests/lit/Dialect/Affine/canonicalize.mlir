// RUN: mlopt %s --canonicalize=test-convergence --mlir-print-local-scope | FileCheck %s

func.func private @use(index)

// CHECK-LABEL: func @applies_compose_into_accesses
// CHECK-NEXT:    affine.for %arg3 = 0 to affine_map<()[s0] -> (s0 * 3)>()[%arg1] {
// CHECK-NEXT:      affine.store %arg2, %arg0[%arg3 * 2 + symbol(%arg1) * 6 + 1] : memref<90xi8>
func.func @applies_compose_into_accesses(%m: memref<90xi8>, %n: index, %x: i8) {
  %vague = memref.cast %m : memref<90xi8> to memref<?xi8>
  %end = affine.apply affine_map<(n) -> (n * 3)>(%n)
  affine.for %i = 0 to %end {
    %sum = affine.apply affine_map<(i, j) -> (i + j)>(%end, %i)
    affine.store %x, %vague[%sum * 2 + 1] : memref<?xi8>
  }
  return
}

// CHECK-LABEL: func @divisions_round_down
// CHECK-DAG:     %[[POISON:.*]] = ub.poison
// CHECK:         return %c-3, %c2, %[[POISON]], %c0
func.func @divisions_round_down(%a: index, %b: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %k = arith.constant -13 : index
  %0 = affine.apply affine_map<(i) -> (i floordiv 5)>(%k)
  %1 = affine.apply affine_map<(i) -> (i mod 5)>(%k)
  %2 = affine.apply affine_map<(i)[s] -> (i ceildiv s)>(%k)[%c0]
  %3 = affine.apply affine_map<()[a, b] -> ((a + 1 - (a + 1) mod b) mod b)>()[%a, %b]
  return %0, %1, %2, %3 : index, index, index, index
}

// CHECK-LABEL: func @loop_bounds_decide_divisions
// CHECK-NEXT:    affine.for %arg0 = 0 to 60 step 6 {
// CHECK-NEXT:      affine.for %arg1 = 0 to 6 {
// CHECK-NEXT:        call @use(%arg1)
// CHECK-NEXT:        affine.apply affine_map<(d0) -> (d0 floordiv 12)>(%arg0)
func.func @loop_bounds_decide_divisions() {
  affine.for %i = 0 to 60 step 6 {
    affine.for %j = 0 to min affine_map<(i) -> (6, 60 - i)>(%i) {
      %0 = affine.apply affine_map<(j) -> (j mod 6)>(%j)
      func.call @use(%0) : (index) -> ()
      %1 = affine.apply affine_map<(i, j) -> ((i + j) floordiv 12)>(%i, %j)
      func.call @use(%1) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: func @one_of_two_equal_bounds_stays
// CHECK:         affine.for %arg1 = 0 to 5 {
func.func @one_of_two_equal_bounds_stays() {
  affine.for %i = 5 to 6 {
    affine.for %j = 0 to min affine_map<(i) -> (i, 5)>(%i) { func.call @use(%j) : (index) -> () }
  }
  return
}

// CHECK-LABEL: func @minima_merge_and_sort
// CHECK-NEXT:    %0 = affine.min affine_map<()[s0, s1] -> (9, s1, s0 + 2)>()[%arg0, %arg1]
// CHECK-NEXT:    return %0, %arg1
func.func @minima_merge_and_sort(%a: index, %b: index) -> (index, index) {
  %0 = affine.min affine_map<(a) -> (a + 2, 9)>(%a)
  %1 = affine.min affine_map<(m, b) -> (m, b, 9)>(%0, %b)
  %2 = affine.max affine_map<(unused)[s] -> (s)>(%a)[%b]
  return %1, %2 : index, index
}

// CHECK-LABEL: func @idle_loops
// CHECK:         %0:2 = affine.for %arg2 = 0 to 2
// CHECK:         return %arg1, %0#0
func.func @idle_loops(%a: i8, %b: i8) -> (i8, i8) {
  %once:2 = affine.for %i = 0 to 1 iter_args(%x = %a, %y = %b) -> (i8, i8) { affine.yield %y, %x : i8, i8 }
  %twice:2 = affine.for %i = 0 to 2 iter_args(%x = %a, %y = %b) -> (i8, i8) { affine.yield %y, %x : i8, i8 }
  return %once#0, %twice#0 : i8, i8
}

// CHECK-LABEL: func @conditions
// CHECK-NEXT:    call @use(%arg0)
// CHECK-NEXT:    affine.if affine_set<()[s0] : (s0 - 7 >= 0)>()[%arg0] {
// CHECK-NEXT:      call @use(%arg0)
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @conditions(%n: index) {
  %c7 = arith.constant 7 : index
  affine.if affine_set<(i) : (i == 7)>(%c7) { func.call @use(%n) : (index) -> () }
  affine.if affine_set<(i, j) : (i >= j)>(%n, %c7) { func.call @use(%n) : (index) -> () } else {}
  return
}

memref.global constant @table : memref<2x3xi8> = dense<[[1, 2, 3], [4, 5, 6]]>

// CHECK-LABEL: func @loads_from_a_constant
// CHECK:         %1 = affine.load %0[0, 3]
// CHECK-NEXT:    return %c6_i8, %1
func.func @loads_from_a_constant() -> (i8, i8) {
  %m = memref.get_global @table : memref<2x3xi8>
  %inside = affine.load %m[1, 2] : memref<2x3xi8>
  %outside = affine.load %m[0, 3] : memref<2x3xi8>
  return %inside, %outside : i8, i8
}

// CHECK-LABEL: func @digits_of_constants
// CHECK:         return %c-2, %c4, %c-10
func.func @digits_of_constants() -> (index, index, index) {
  %k = arith.constant -10 : index
  %d:2 = affine.delinearize_index %k into (7) : index, index
  %back = affine.linearize_index [%d#0, %d#1] by (7) : index
  return %d#0, %d#1, %back : index, index, index
}

// CHECK-LABEL: func @digits_cancel
// CHECK-NEXT:    %0:2 = affine.delinearize_index %arg1 into (3, 5)
// CHECK-NEXT:    return %arg0, %0#0, %0#1, %arg2, %arg2
func.func @digits_cancel(%a: index, %b: index, %n: index) -> (index, index, index, index, index) {
  %flat = affine.linearize_index disjoint [%a, %b] by (2, 15) : index
  %d:3 = affine.delinearize_index %flat into (2, 3, 5) : index, index, index
  %e:2 = affine.delinearize_index %n into (6, 9) : index, index
  %joined = affine.linearize_index [%e#0, %e#1] by (6, 9) : index
  %summed = affine.apply affine_map<(high, low) -> (high * 9 + low)>(%e#0, %e#1)
  return %d#0, %d#1, %d#2, %joined, %summed : index, index, index, index, index
}

// Without `disjoint`, the outer size 1 promises nothing about the first digit.
// CHECK-LABEL: func @outer_size_stays_with_its_op
// CHECK:         %1:2 = affine.delinearize_index %0#0 into (4, 2)
// CHECK:         return %0#0, %1#0
func.func @outer_size_stays_with_its_op(%n: index) -> (index, index) {
  %d:3 = affine.delinearize_index %n into (4, 2, 8) : index, index, index
  %joined = affine.linearize_index [%d#0, %d#1] by (1, 2) : index
  return %joined, %d#0 : index, index
}
