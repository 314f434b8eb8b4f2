// RUN: mlopt %s --mlir-print-op-generic | mlopt | mlopt | FileCheck %s

// CHECK-LABEL: @branches(
// CHECK-NEXT: cf.assert %arg1, "needed"
// CHECK-NEXT: cf.switch %arg0 : i64, [
// CHECK-NEXT:   default: ^bb1(%arg0 : i64),
// CHECK-NEXT:   18446744073709551615: ^bb2,
// CHECK-NEXT:   7: ^bb1(%arg0 : i64)
// CHECK-NEXT: ]
// CHECK: cf.cond_br %arg1 weights([9, 1]), ^bb2, ^bb1(%0 : i64)
// CHECK: ub.unreachable
func.func @branches(%n: i64, %c: i1) {
  cf.assert %c, "needed"
  cf.switch %n : i64, [default: ^a(%n : i64), -1: ^b, 7: ^a(%n : i64)]
^a(%x: i64):
  cf.cond_br %c weights([9, 1]), ^b, ^a(%x : i64)
^b:
  ub.unreachable
}
