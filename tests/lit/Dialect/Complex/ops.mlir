// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK: t.unit = #complex.number<:f32 0.000000e+00, 1.000000e+00> : complex<f32>
// CHECK-NEXT: %cst = complex.constant [5.000000e-01 : f32, 2.000000e+00 : f32] : complex<f32>
// CHECK-NEXT: complex.powi %cst, %arg0 fastmath<fast> : complex<f32>, i8
// CHECK-NEXT: complex.angle %0 : complex<f32>
// CHECK-NEXT: complex.neq %cst, %0 : complex<f32>
func.func @f(%n: i8) attributes {t.unit = #complex.number<:f32 0.0, 1.0>} {
  %z = complex.constant [0.5 : f32, 2.0 : f32] : complex<f32>
  %p = complex.powi %z, %n fastmath<fast> : complex<f32>, i8
  %a = complex.angle %p : complex<f32>
  %c = complex.neq %z, %p : complex<f32>
  return
}
