// RUN: mlopt %s --mlir-print-local-scope | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt --mlir-print-local-scope | FileCheck %s
// RUN: mlopt %s --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOCATIONS

// CHECK-LABEL: func @bounds_take_their_shortest_form
func.func @bounds_take_their_shortest_form(%n: index, %x: f32) {
  // CHECK-NEXT: affine.for %arg2 = -3 to %arg0 {
  affine.for %i = affine_map<() -> (-3)>() to affine_map<()[s] -> (s)>()[%n] step 1 {
    // CHECK-NEXT: = max affine_map<(d0) -> (d0, 0)>(%arg2) to 9 step 3 iter_args(%arg4 = %arg1) -> (f32) {
    %0 = affine.for %j = max affine_map<(i) -> (i, 0)>(%i) to 9 step 3 iter_args(%a = %x) -> f32 {
      affine.yield %a : f32
    }
  }
  return
}

// CHECK-LABEL: func @accesses
func.func @accesses(%m: memref<9x9xi8>, %n: index) {
  // CHECK-NEXT: %0 = affine.load %arg0[%arg1 * 2, 4] : memref<9x9xi8>
  %0 = affine.load %m[2 * %n, 4] : memref<9x9xi8>
  // CHECK-NEXT: affine.store %0, %arg0[symbol(%arg1) - 1, 0] : memref<9x9xi8>
  affine.store %0, %m[symbol(%n) - 1, 0] : memref<9x9xi8>
  // CHECK-NEXT: %1 = affine.vector_load %arg0[1, 2] : memref<9x9xi8>, vector<3xi8>
  %1 = affine.vector_load %m[1, 2] : memref<9x9xi8>, vector<3xi8>
  // CHECK-NEXT: affine.vector_store %1, %arg0[%arg1, %arg1] : memref<9x9xi8>, vector<3xi8>
  affine.vector_store %1, %m[%n, %n] : memref<9x9xi8>, vector<3xi8>
  // CHECK-NEXT: affine.prefetch %arg0[0, 0], write, locality<1>, instr : memref<9x9xi8>
  affine.prefetch %m[0, 0], write, locality<1>, instr : memref<9x9xi8>
  return
}

// CHECK-LABEL: func @indices
func.func @indices(%n: index) {
  // CHECK-NEXT: affine.max affine_map<(d0)[s0] -> (d0, s0 mod 3)>(%arg0)[%arg0]
  %0 = affine.max affine_map<(i)[s] -> (i, s mod 3)>(%n)[%n]
  // CHECK-NEXT: affine.delinearize_index %0 into (%arg0, 7) : index, index, index
  %1:3 = affine.delinearize_index %0 into (%n, 7) : index, index, index
  // CHECK-NEXT: affine.linearize_index disjoint [%1#2, %1#1] by (7, %arg0) : index
  %2 = affine.linearize_index disjoint [%1#2, %1#1] by (7, %n) : index
  // CHECK-NEXT: affine.linearize_index [%2, %arg0] by (5) : index
  %3 = affine.linearize_index [%2, %n] by (5) : index
  return
}

// CHECK-LABEL: func @parallel_and_if
func.func @parallel_and_if(%n: index, %x: f32) {
  // CHECK-NEXT: (%arg2, %arg3) = (0, max(%arg0, 2)) to (min(symbol(%arg0), 8), 6) step (4, 1) reduce ("mulf") -> (f32)
  %0 = affine.parallel (%i, %j) = (0, max(%n, 2)) to (min(symbol(%n), 8), 6) step (4, 1) reduce ("mulf") -> f32 {
    // CHECK-NEXT: affine.if affine_set<(d0, d1) : (d0 - d1 == 0)>(%arg2, %arg3) {
    // CHECK-NEXT: }
    // CHECK-NEXT: affine.yield %arg1 : f32
    affine.if affine_set<(i, j) : (i == j)>(%i, %j) {}
    affine.yield %x : f32
  }
  return
}

// CHECK-LABEL: func @pure_functions_of_symbols_are_symbols
func.func @pure_functions_of_symbols_are_symbols(%m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to 4 {
    %c0 = arith.constant 0 : index
    %square = arith.muli %n, %n : index
    %scratch = memref.alloc(%square) : memref<?xi8>
    %size = memref.dim %scratch, %c0 : memref<?xi8>
    // CHECK: affine.load %arg0[%arg2 + symbol(%dim)]
    %0 = affine.load %m[%i + symbol(%size)] : memref<?xi8>
  }
  return
}

// CHECK-LABEL: func @counters_may_have_locations
func.func @counters_may_have_locations() {
  // CHECK-NEXT: affine.for %arg0 = 0 to 2 {
  // LOCATIONS:  affine.for %arg0 loc("row") = 0 to 2 {
  affine.for %i loc("row") = 0 to 2 {
    // CHECK-NEXT: affine.parallel (%arg1) = (0) to (3) {
    affine.parallel (%j loc("column")) = (0) to (3) {}
  }
  return
}
