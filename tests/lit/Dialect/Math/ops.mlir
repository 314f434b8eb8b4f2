// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK: %sin, %cos = math.sincos %arg0 : f32
// CHECK-NEXT: math.clampf %arg0 to [%sin, %cos] fastmath<nnan> : f32
// CHECK-NEXT: math.fma %arg0, %sin, %cos : f32
// CHECK-NEXT: math.fpowi %arg0, %arg1 : f32, i8
func.func @f(%x: f32, %n: i8) {
  %s, %c = math.sincos %x : f32
  %0 = math.clampf %x to [%s, %c] fastmath<nnan> : f32
  %1 = math.fma %x, %s, %c : f32
  %2 = math.fpowi %x, %n : f32, i8
  return
}
