// RUN: mlopt %s -o /dev/null --pass-pipeline='builtin.module(func.func(cse),symbol-dce)' --mlir-timing --mlir-pass-statistics 2>&1 | FileCheck %s

// CHECK:      Pass statistics report
// CHECK:      'func.func' Pipeline
// CHECK-NEXT:   CSE
// CHECK-NEXT:     (S) 2 num-cse'd

// CHECK:      Execution time report
// CHECK:      Total Execution Time: {{[0-9.]+}} seconds
// CHECK:      %)  Parser
// CHECK-NEXT: %)  'func.func' Pipeline
// CHECK-NEXT: %)    CSE
// CHECK-NEXT: %)  SymbolDCE
// CHECK-NEXT: %)  Output
// CHECK-NEXT: %)  Rest
// CHECK-NEXT: (100.0%)  Total

func.func @thrice(%x: f32) -> (f32, f32, f32) {
  %a = arith.negf %x : f32
  %b = arith.negf %x : f32
  %c = arith.negf %x : f32
  return %a, %b, %c : f32, f32, f32
}
