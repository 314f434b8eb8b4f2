// RUN: mlopt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK: func @f(%arg0: i32 loc(unknown))
// CHECK-NEXT: cf.br ^bb1(%arg0 : i32) loc(unknown)
// CHECK-NEXT: ^bb1(%0: i32 loc(unknown)):
// CHECK-NEXT: return loc(unknown)
// CHECK-NEXT: } loc(unknown)
// CHECK-NEXT: } loc(unknown)
func.func @f(%x: i32 loc("x")) {
  cf.br ^next(%x : i32) loc("model.py":3:1)
^next(%y: i32 loc("y")):
  return
}
