// RUN: mlopt %s | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK-LABEL: func @constants_are_named_after_their_values
func.func @constants_are_named_after_their_values() {
  // CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
  %0 = arith.constant 255 : i8
  // CHECK-NEXT: %true = arith.constant true
  %1 = arith.constant 1 : i1
  // CHECK-NEXT: %cst = arith.constant 0.123456791 : f32
  %2 = arith.constant 0.1234567891 : f32
  // CHECK-NEXT: %cst_0 = arith.constant dense<7> : vector<2xindex>
  %3 = arith.constant dense<[7, 7]> : vector<2xindex>
  return
}

// CHECK-LABEL: func @flags_print_in_canonical_order
func.func @flags_print_in_canonical_order(%n: i32, %x: f64) {
  // CHECK-NEXT: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = arith.addi %n, %n overflow<nuw, nsw> : i32
  // CHECK-NEXT: arith.divui %arg0, %arg0 exact : i32
  %1 = arith.divui %n, %n exact : i32
  // CHECK-NEXT: arith.mulf %arg1, %arg1 fastmath<nnan,ninf> : f64
  %2 = arith.mulf %x, %x fastmath<ninf, nnan> : f64
  // CHECK-NEXT: arith.subf %arg1, %arg1 : f64
  %3 = arith.subf %x, %x fastmath<none> : f64
  // CHECK-NEXT: arith.truncf %arg1 upward : f64 to f16
  %4 = arith.truncf %x upward : f64 to f16
  return
}

// CHECK-LABEL: func @select_shows_a_shaped_condition
func.func @select_shows_a_shaped_condition(%v: vector<3xi8>) {
  // CHECK-NEXT: %0 = arith.cmpi ule, %arg0, %arg0 : vector<3xi8>
  %less = arith.cmpi ule, %v, %v : vector<3xi8>
  // CHECK-NEXT: %low, %high = arith.mului_extended %arg0, %arg0 : vector<3xi8>
  %halves:2 = arith.mului_extended %v, %v : vector<3xi8>
  // CHECK-NEXT: arith.select %0, %low, %high : vector<3xi1>, vector<3xi8>
  %0 = arith.select %less, %halves#0, %halves#1 : vector<3xi1>, vector<3xi8>
  return
}
