// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts dump-alias-sets" | FileCheck %s

!t = tensor<4xi8>

// CHECK-LABEL: func @summary(
// CHECK-SAME:    %arg0: i8 {demo.tag}, %arg1: tensor<4xi8> {bufferization.access = "none"}, %arg2: tensor<4xi8> {bufferization.access = "write"})
// CHECK-SAME:    {__bbarg_alias_set_attr__ = {{\[\[\[}}["%arg1"], ["%0", "%arg2"]]]]}
// CHECK-NEXT:    linalg.fill {__inplace_operands_attr__ = ["none", "true"], __opresult_alias_set_attr__ = {{\[}}["%0", "%arg2"]]}
// CHECK-NEXT:    return {__equivalent_func_args__ = [-1, 2], __inplace_operands_attr__ = ["none", "true"]}
func.func @summary(%x: i8 {demo.tag}, %unused: !t, %out: !t) -> (i8, !t) {
  %r = linalg.fill ins(%x : i8) outs(%out : !t) -> !t
  return %x, %r : i8, !t
}

// CHECK-LABEL: func @first_labels(
// CHECK-SAME:    -> tensor<4xi8> {
// CHECK-NEXT:    arith.constant {"W_0[NOT-WRITABLE: result 0]",
// CHECK-NEXT:    tensor.insert {{.*}} {"C_0[DEF: result 0]",
// CHECK-NEXT:    tensor.insert {{.*}} {"C_0[CONFL-WRITE: 1]",
// CHECK-NEXT:    return {"C_0[READ: 0]", __inplace_operands_attr__ = ["true"]}
func.func @first_labels(%x: i8, %i: index) -> !t {
  %constant = arith.constant dense<1> : !t
  %a = tensor.insert %x into %constant[%i] : !t
  %b = tensor.insert %x into %a[%i] : !t
  return %a : !t
}

// CHECK-LABEL: func @recursive(%arg0: tensor<4xi8>)
func.func @recursive(%t: !t) {
  call @recursive(%t) : (!t) -> ()
  return
}
