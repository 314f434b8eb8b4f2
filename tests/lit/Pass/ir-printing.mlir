// RUN: mlopt %s -o /dev/null --pass-pipeline='builtin.module(func.func(cse,canonicalize))' --mlir-print-ir-before=cse --mlir-print-ir-after=canonicalize 2>&1 | FileCheck %s
// RUN: mlopt %s -o /dev/null --pass-pipeline='builtin.module(func.func(cse,cse))' --mlir-print-ir-after-all --mlir-print-ir-after-change 2>&1 | FileCheck %s --check-prefix=CHANGE
// RUN: mlopt %s -o /dev/null --pass-pipeline='builtin.module(func.func(cse))' --mlir-print-ir-before-all --mlir-print-ir-module-scope 2>&1 | FileCheck %s --check-prefix=MODULE
// RUN: not mlopt %s -o /dev/null --cse --one-shot-bufferize --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILURE

// CHECK:      // -----// IR Dump Before CSE (cse) //----- //
// CHECK-NEXT: func.func @twice
// CHECK:      // -----// IR Dump After Canonicalizer (canonicalize) //----- //
// CHECK-NEXT: func.func @twice
// CHECK:      IR Dump Before CSE
// CHECK-NEXT: func.func @aliasing

// CHANGE:      IR Dump After CSE
// CHANGE-NEXT: func.func @twice
// CHANGE-NOT:  IR Dump

// MODULE:      IR Dump Before CSE (cse) ('func.func' operation: @twice)
// MODULE-NEXT: module {

// FAILURE-NOT:  After CSE
// FAILURE:      IR Dump After OneShotBufferizePass Failed (one-shot-bufferize)
// FAILURE-NEXT: "builtin.module"

func.func @twice(%x: f32) -> (f32, f32) {
  %a = arith.negf %x : f32
  %b = arith.negf %x : f32
  return %a, %b : f32, f32
}

func.func @aliasing(%m: memref<2xf32>) -> tensor<2xf32> {
  %t = bufferization.to_tensor %m : memref<2xf32> to tensor<2xf32>
  return %t : tensor<2xf32>
}
