// RUN: mlopt %s --split-input-file --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @parts(
// CHECK-NEXT: %cst = arith.constant 1.000000e+00 : f32
// CHECK-NEXT: %0 = complex.create %arg1, %arg2 : complex<f32>
// CHECK-NEXT: %1 = arith.negf %arg2 : f32
// CHECK-NEXT: return %arg0, %1, %0, %arg0, %cst : complex<f32>, f32, complex<f32>, complex<f32>, f32
func.func @parts(%z: complex<f32>, %x: f32, %y: f32) -> (complex<f32>, f32, complex<f32>, complex<f32>, f32) {
  %r = complex.re %z : complex<f32>
  %i = complex.im %z : complex<f32>
  %0 = complex.create %r, %i : complex<f32>
  %w = complex.create %x, %y : complex<f32>
  %n = complex.neg %w : complex<f32>
  %1 = complex.im %n : complex<f32>
  %2 = complex.neg %n : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %3 = complex.mul %z, %one fastmath<nnan,nsz> : complex<f32>
  %4 = complex.re %one : complex<f32>
  return %0, %1, %2, %3, %4 : complex<f32>, f32, complex<f32>, complex<f32>, f32
}

// -----

// CHECK-LABEL: @bitcasts(
// CHECK-NEXT: %0 = arith.bitcast %arg0 : f64 to i64
// CHECK-NEXT: return %0 : i64
func.func @bitcasts(%x: f64) -> i64 {
  %z = complex.bitcast %x : f64 to complex<f32>
  %0 = complex.bitcast %z : complex<f32> to i64
  return %0 : i64
}

// -----

// Rounding loses a small %a, and the logarithm wraps its angle.
// CHECK-LABEL: @inverses(
// CHECK-NEXT: %0 = complex.sub %arg0, %arg1 : complex<f32>
// CHECK-NEXT: %1 = complex.add %0, %arg1 : complex<f32>
// CHECK-NEXT: %2 = complex.exp %arg0 : complex<f32>
// CHECK-NEXT: %3 = complex.log %2 : complex<f32>
// CHECK-NEXT: return %1, %arg0, %3 : complex<f32>, complex<f32>, complex<f32>
func.func @inverses(%a: complex<f32>, %b: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>) {
  %d = complex.sub %a, %b : complex<f32>
  %0 = complex.add %d, %b : complex<f32>
  %1 = complex.add %d, %b fastmath<reassoc,nsz> : complex<f32>
  %e = complex.exp %a : complex<f32>
  %2 = complex.log %e : complex<f32>
  return %0, %1, %2 : complex<f32>, complex<f32>, complex<f32>
}
