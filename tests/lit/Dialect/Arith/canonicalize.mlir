// RUN: mlopt %s --split-input-file --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @integers_wrap(
// CHECK-NEXT: %c-56_i8 = arith.constant -56 : i8
// CHECK-NEXT: %c-14_i8 = arith.constant -14 : i8
// CHECK-NEXT: %c-15_i8 = arith.constant -15 : i8
// CHECK-NEXT: %c-7_i8 = arith.constant -7 : i8
// CHECK-NEXT: %c49_i8 = arith.constant 49 : i8
// CHECK-NEXT: return %c-56_i8, %c-14_i8, %c-15_i8, %c-7_i8, %c49_i8, %c-7_i8 : i8, i8, i8, i8, i8, i8
func.func @integers_wrap() -> (i8, i8, i8, i8, i8, i8) {
  %a = arith.constant 100 : i8
  %b = arith.constant -7 : i8
  %0 = arith.addi %a, %a : i8
  %1 = arith.divsi %a, %b : i8
  %2 = arith.floordivsi %a, %b : i8
  %3 = arith.remsi %b, %a : i8
  %4 = arith.remui %b, %a : i8
  %5 = arith.maxui %a, %b : i8
  return %0, %1, %2, %3, %4, %5 : i8, i8, i8, i8, i8, i8
}

// -----

// CHECK-LABEL: @undefined_stays(
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %0 = arith.divsi %c-128_i8, %c-1_i8 : i8
// CHECK-NEXT: %1 = arith.remui %c-1_i8, %c0_i8 : i8
// CHECK-NEXT: %2 = arith.shli %c-1_i8, %c-128_i8 : i8
// CHECK-NEXT: return %0, %1, %2 : i8, i8, i8
func.func @undefined_stays() -> (i8, i8, i8) {
  %min = arith.constant -128 : i8
  %m1 = arith.constant -1 : i8
  %z = arith.constant 0 : i8
  %0 = arith.divsi %min, %m1 : i8
  %1 = arith.remui %m1, %z : i8
  %2 = arith.shli %m1, %min : i8
  return %0, %1, %2 : i8, i8, i8
}

// -----

// CHECK-LABEL: @floats_round_in_their_type(
// CHECK-NEXT: %cst = arith.constant 2.048000e+03 : f16
// CHECK-NEXT: %cst_0 = arith.constant 0xFC00 : f16
// CHECK-NEXT: %cst_1 = arith.constant 0x7E00 : f16
// CHECK-NEXT: %cst_2 = arith.constant 0x7C00 : f16
// CHECK-NEXT: return %cst, %cst_0, %cst_1, %cst_2 : f16, f16, f16, f16
func.func @floats_round_in_their_type() -> (f16, f16, f16, f16) {
  %a = arith.constant 2048.0 : f16
  %b = arith.constant 1.0 : f16
  %z = arith.constant -0.0 : f16
  %0 = arith.addf %a, %b : f16
  %1 = arith.divf %b, %z : f16
  %2 = arith.divf %z, %z : f16
  %3 = arith.mulf %a, %a : f16
  return %0, %1, %2, %3 : f16, f16, f16, f16
}

// -----

// CHECK-LABEL: @float_identities(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT: %1 = arith.mulf %arg0, %cst : f32
// CHECK-NEXT: %2 = arith.divf %arg0, %arg0 : f32
// CHECK-NEXT: return %0, %arg0, %1, %cst, %2 : f32, f32, f32, f32, f32
func.func @float_identities(%x: f32) -> (f32, f32, f32, f32, f32) {
  %z = arith.constant 0.0 : f32
  %nz = arith.constant -0.0 : f32
  %0 = arith.addf %x, %z : f32
  %1 = arith.addf %nz, %x : f32
  %2 = arith.mulf %x, %z : f32
  %3 = arith.mulf %x, %z fastmath<nnan,nsz> : f32
  %n = arith.negf %x : f32
  %4 = arith.divf %n, %n : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// -----

// CHECK-LABEL: @huge_splat(
// CHECK-NEXT: %cst = arith.constant dense<9.000000e+00> : tensor<1000000x1000000xf32>
// CHECK-NEXT: return %cst : tensor<1000000x1000000xf32>
func.func @huge_splat() -> tensor<1000000x1000000xf32> {
  %a = arith.constant dense<3> : tensor<1000000x1000000xi32>
  %b = arith.muli %a, %a : tensor<1000000x1000000xi32>
  %0 = arith.sitofp %b : tensor<1000000x1000000xi32> to tensor<1000000x1000000xf32>
  return %0 : tensor<1000000x1000000xf32>
}

// -----

// CHECK-LABEL: @splat_with_dense(
// CHECK-NEXT: %cst = arith.constant dense<[2, 2, 3]> : vector<3xi16>
// CHECK-NEXT: return %cst : vector<3xi16>
func.func @splat_with_dense() -> vector<3xi16> {
  %a = arith.constant dense<2> : vector<3xi16>
  %b = arith.constant dense<[1, 2, 3]> : vector<3xi16>
  %c = arith.cmpi slt, %a, %b : vector<3xi16>
  %0 = arith.select %c, %b, %a : vector<3xi1>, vector<3xi16>
  return %0 : vector<3xi16>
}

// -----

// CHECK-LABEL: @poison_spreads(
// CHECK-NEXT: %0 = ub.poison : i32
// CHECK-NEXT: return %0, %arg0 : i32, i32
func.func @poison_spreads(%x: i32, %c: i1) -> (i32, i32) {
  %p = ub.poison : i32
  %0 = arith.muli %x, %p : i32
  %1 = arith.select %c, %p, %x : i32
  return %0, %1 : i32, i32
}

// -----

// CHECK-LABEL: @regrouping(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %c4_i32 = arith.constant 4 : i32
// CHECK-NEXT: %c14_i32 = arith.constant 14 : i32
// CHECK-NEXT: %0 = arith.addi %arg0, %c14_i32 overflow<nsw> : i32
// CHECK-NEXT: %1 = arith.addi %arg0, %c4_i32 : i32
// CHECK-NEXT: %2 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %3 = arith.subi %c0_i32, %arg1 : i32
// CHECK-NEXT: return %0, %1, %2, %3, %arg0 : i32, i32, i32, i32, i32
func.func @regrouping(%x: i32, %y: i32) -> (i32, i32, i32, i32, i32) {
  %a = arith.constant 5 : i32
  %b = arith.constant 9 : i32
  %m1 = arith.constant -1 : i32
  %s = arith.addi %a, %x overflow<nsw> : i32
  %0 = arith.addi %s, %b overflow<nsw, nuw> : i32
  %d = arith.subi %a, %x : i32
  %1 = arith.subi %b, %d : i32
  %n = arith.muli %y, %m1 : i32
  %2 = arith.addi %n, %x : i32
  %e = arith.subi %x, %y : i32
  %3 = arith.subi %e, %x : i32
  %4 = arith.addi %y, %e : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// -----

// CHECK-LABEL: @bitwise(
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %0 = arith.ori %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.extsi %0 : i8 to i32
// CHECK-NEXT: %2 = arith.cmpi ne, %arg0, %arg1 : i8
// CHECK-NEXT: return %c0_i8, %c-1_i8, %arg0, %1, %2 : i8, i8, i8, i32, i1
func.func @bitwise(%x: i8, %y: i8) -> (i8, i8, i8, i32, i1) {
  %m1 = arith.constant -1 : i8
  %n = arith.xori %x, %m1 : i8
  %0 = arith.andi %n, %x : i8
  %1 = arith.ori %x, %n : i8
  %f = arith.xori %x, %y : i8
  %2 = arith.xori %y, %f : i8
  %a = arith.extsi %x : i8 to i32
  %b = arith.extsi %y : i8 to i32
  %3 = arith.ori %a, %b : i32
  %4 = arith.cmpi ne, %a, %b : i32
  return %0, %1, %2, %3, %4 : i8, i8, i8, i32, i1
}

// -----

// CHECK-LABEL: @cast_chains(
// CHECK-NEXT: %0 = arith.trunci %arg0 : i16 to i8
// CHECK-NEXT: %1 = arith.extui %arg0 : i16 to i32
// CHECK-NEXT: %2 = arith.index_castui %arg0 : i16 to index
// CHECK-NEXT: %3 = arith.sitofp %arg0 : i16 to f32
// CHECK-NEXT: return %0, %1, %2, %arg0, %arg1, %3 : i8, i32, index, i16, f16, f32
func.func @cast_chains(%x: i16, %h: f16) -> (i8, i32, index, i16, f16, f32) {
  %w = arith.extui %x : i16 to i64
  %0 = arith.trunci %w : i64 to i8
  %1 = arith.trunci %w : i64 to i32
  %2 = arith.index_castui %w : i64 to index
  %i = arith.index_cast %x : i16 to index
  %3 = arith.index_cast %i : index to i16
  %d = arith.extf %h : f16 to f64
  %4 = arith.truncf %d : f64 to f16
  %f = arith.sitofp %x : i16 to f64
  %5 = arith.truncf %f : f64 to f32
  return %0, %1, %2, %3, %4, %5 : i8, i32, index, i16, f16, f32
}

// -----

// CHECK-LABEL: @selects(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c1_i32 = arith.constant 1 : i32
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg1 : i32
// CHECK-NEXT: %1 = arith.xori %arg0, %true : i1
// CHECK-NEXT: %2 = arith.extui %1 : i1 to i32
// CHECK-NEXT: %3 = arith.cmpi ule, %arg1, %c1_i32 : i32
// CHECK-NEXT: return %0, %2, %arg2, %3 : i32, i32, i32, i1
func.func @selects(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32, i1) {
  %t = arith.constant true
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = arith.xori %c, %t : i1
  %0 = arith.select %n, %x, %y : i32
  %1 = arith.select %c, %z, %one : i32
  %e = arith.cmpi eq, %x, %y : i32
  %2 = arith.select %e, %x, %y : i32
  %l = arith.cmpi ult, %one, %x : i32
  %3 = arith.xori %l, %t : i1
  return %0, %1, %2, %3 : i32, i32, i32, i1
}

// -----

// CHECK-LABEL: @compare_converted_integer(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %cst = arith.constant 0x4B800000 : f32
// CHECK-NEXT: %c-2_i8 = arith.constant -2 : i8
// CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %c-2_i8 : i8
// CHECK-NEXT: %1 = arith.sitofp %arg1 : i32 to f32
// CHECK-NEXT: %2 = arith.cmpf oeq, %1, %cst : f32
// CHECK-NEXT: return %0, %false, %true, %2 : i1, i1, i1, i1
func.func @compare_converted_integer(%x: i8, %big: i32) -> (i1, i1, i1, i1) {
  %f = arith.sitofp %x : i8 to f32
  %a = arith.constant -2.5 : f32
  %b = arith.constant 200.0 : f32
  %0 = arith.cmpf ole, %f, %a : f32
  %1 = arith.cmpf oeq, %f, %a : f32
  %2 = arith.cmpf olt, %f, %b : f32
  %g = arith.sitofp %big : i32 to f32
  %c = arith.constant 16777216.0 : f32
  %3 = arith.cmpf oeq, %g, %c : f32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}

// -----

// CHECK-LABEL: @two_results(
// CHECK-NEXT: %c-100_i8 = arith.constant -100 : i8
// CHECK-NEXT: %c16_i8 = arith.constant 16 : i8
// CHECK-NEXT: %c39_i8 = arith.constant 39 : i8
// CHECK-NEXT: %c56_i8 = arith.constant 56 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %0 = arith.muli %arg0, %c-100_i8 : i8
// CHECK-NEXT: return %c16_i8, %c39_i8, %c56_i8, %true, %0 : i8, i8, i8, i1, i8
func.func @two_results(%x: i8) -> (i8, i8, i8, i1, i8) {
  %a = arith.constant -100 : i8
  %0:2 = arith.mulsi_extended %a, %a : i8
  %1:2 = arith.addui_extended %a, %a : i8, i1
  %2:2 = arith.mului_extended %x, %a : i8
  return %0#0, %0#1, %1#0, %1#1, %2#0 : i8, i8, i8, i1, i8
}

// -----

// The high bits are gone.
// CHECK-LABEL: @lossy_round_trip(
// CHECK-NEXT: %0 = arith.index_cast %arg0 : index to i16
// CHECK-NEXT: %1 = arith.index_cast %0 : i16 to index
// CHECK-NEXT: return %1 : index
func.func @lossy_round_trip(%x: index) -> index {
  %n = arith.index_cast %x : index to i16
  %0 = arith.index_cast %n : i16 to index
  return %0 : index
}

// -----

// Rounding twice may differ from rounding once.
// CHECK-LABEL: @double_rounding(
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i64 to f64
// CHECK-NEXT: %1 = arith.truncf %0 : f64 to f32
// CHECK-NEXT: return %1 : f32
func.func @double_rounding(%x: i64) -> f32 {
  %d = arith.sitofp %x : i64 to f64
  %0 = arith.truncf %d : f64 to f32
  return %0 : f32
}

// -----

// Adding 249 does wrap.
// CHECK-LABEL: @wrapped_constant(
// CHECK-NEXT: %c-7_i8 = arith.constant -7 : i8
// CHECK-NEXT: %0 = arith.addi %arg0, %c-7_i8 : i8
// CHECK-NEXT: return %0 : i8
func.func @wrapped_constant(%x: i8) -> i8 {
  %a = arith.constant 3 : i8
  %b = arith.constant 10 : i8
  %s = arith.subi %x, %b overflow<nuw> : i8
  %0 = arith.addi %s, %a overflow<nuw> : i8
  return %0 : i8
}

// -----

// No constant has a dynamic shape.
// CHECK-LABEL: @dynamic_shape(
// CHECK-NEXT: %0 = arith.xori %arg0, %arg0 : tensor<?xi8>
// CHECK-NEXT: return %0 : tensor<?xi8>
func.func @dynamic_shape(%x: tensor<?xi8>) -> tensor<?xi8> {
  %0 = arith.xori %x, %x : tensor<?xi8>
  return %0 : tensor<?xi8>
}
