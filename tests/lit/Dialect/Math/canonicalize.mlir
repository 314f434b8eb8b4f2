// RUN: mlopt %s --split-input-file --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @functions(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %cst = arith.constant -2.500000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant 2.000000e+00 : f32
// CHECK-NEXT: %cst_1 = arith.constant 3.906250e+01 : f32
// CHECK-NEXT: %cst_2 = arith.constant -3.000000e+00 : f32
// CHECK-NEXT: %cst_3 = arith.constant -2.000000e+00 : f32
// CHECK-NEXT: %cst_4 = arith.constant -4.000000e+00 : f32
// CHECK-NEXT: %0 = math.log %cst : f32
// CHECK-NEXT: return %cst_0, %cst_1, %cst_2, %cst_3, %cst_4, %0, %true : f32, f32, f32, f32, f32, f32, i1
func.func @functions() -> (f32, f32, f32, f32, f32, f32, i1) {
  %a = arith.constant 4.0 : f32
  %b = arith.constant -2.5 : f32
  %0 = math.sqrt %a : f32
  %1 = math.powf %b, %a : f32
  %2 = math.round %b : f32
  %3 = math.roundeven %b : f32
  %4 = math.copysign %a, %b : f32
  %5 = math.log %b : f32
  %6 = math.isnormal %a : f32
  return %0, %1, %2, %3, %4, %5, %6 : f32, f32, f32, f32, f32, f32, i1
}

// -----

// CHECK-LABEL: @integers(
// CHECK-NEXT: %cst = arith.constant dense<[8, 4, 0]> : vector<3xi8>
// CHECK-NEXT: %cst_0 = arith.constant dense<[8, 2, 0]> : vector<3xi8>
// CHECK-NEXT: %cst_1 = arith.constant dense<[0, 2, 8]> : vector<3xi8>
// CHECK-NEXT: %cst_2 = arith.constant dense<[0, -64, -1]> : vector<3xi8>
// CHECK-NEXT: return %cst, %cst_0, %cst_1, %cst_2 : vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>
func.func @integers() -> (vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>) {
  %a = arith.constant dense<[0, 12, -1]> : vector<3xi8>
  %b = arith.constant dense<3> : vector<3xi8>
  %0 = math.ctlz %a : vector<3xi8>
  %1 = math.cttz %a : vector<3xi8>
  %2 = math.ctpop %a : vector<3xi8>
  %3 = math.ipowi %a, %b : vector<3xi8>
  return %0, %1, %2, %3 : vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>
}

// -----

// This is 0 at run time, not NaN.
// CHECK-LABEL: @angle_of_origin(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = math.atan2 %cst, %cst : f32
// CHECK-NEXT: return %0 : f32
func.func @angle_of_origin() -> f32 {
  %z = arith.constant 0.0 : f32
  %0 = math.atan2 %z, %z : f32
  return %0 : f32
}
