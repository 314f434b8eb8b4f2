// RUN: mlopt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: mlopt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s --check-prefix=ALIAS

// ALIAS: #[[ARG:loc[0-9]*]] = loc("net.py":3:1)
// ALIAS: module
// CHECK: @kinds(%arg0: f32 loc("net.py":3:1))
func.func @kinds(%x: f32 loc("net.py":3:1)) {
  // CHECK-NEXT: loc("net.py":4:2 to :9)
  "t.op"() : () -> () loc("net.py":4:2 to 4:9)
  // CHECK-NEXT: loc(callsite("relu"("nn.py":8:0) at "net.py":5:2))
  "t.op"() : () -> () loc(callsite("relu"("nn.py":8) at #caller))
  // CHECK-NEXT: loc(fused["a", "b"])
  "t.op"() : () -> () loc(fused["a", fused["b", "a"], unknown])
  // CHECK-NEXT: locations.mlir":15:3)
  return
}
// ALIAS: } loc(
// ALIAS: = loc("net.py":5:2)
#caller = loc("net.py":5:2)
