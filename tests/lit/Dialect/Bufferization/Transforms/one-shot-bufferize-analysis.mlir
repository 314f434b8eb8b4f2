// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only" | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts" | FileCheck %s --check-prefix=CONFLICT
// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only dump-alias-sets" | FileCheck %s --check-prefix=ALIAS
// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only analysis-heuristic=top-down" | FileCheck %s --check-prefix=DOWN

!t = tensor<4xf32>

// CHECK-LABEL: func @read_after_write(
// CHECK-SAME:    {bufferization.access = "read"}
// CHECK-NEXT:    tensor.insert {{.*}} {__inplace_operands_attr__ = ["none", "false", "none"]}
// CONFLICT-LABEL: func @read_after_write(
// CONFLICT-SAME:    C_{{[0-9]+}}[DEF: bbArg 0]
// CONFLICT-NEXT:    tensor.insert {{.*}}C_{{[0-9]+}}[CONFL-WRITE: 1]
// CONFLICT-NEXT:    tensor.extract {{.*}}C_{{[0-9]+}}[READ: 0]
func.func @read_after_write(%t: !t, %x: f32, %i: index) -> (!t, f32) {
  %new = tensor.insert %x into %t[%i] : !t
  %old = tensor.extract %t[%i] : !t
  return %new, %old : !t, f32
}

// CHECK-LABEL: func @write_after_read(
// CHECK-SAME:    {bufferization.access = "read-write"}
// CHECK:         tensor.insert {{.*}} {__inplace_operands_attr__ = ["none", "true", "none"]}
// CHECK-NEXT:    return {__equivalent_func_args__ = [0]
// ALIAS-LABEL: func @write_after_read(
// ALIAS:         tensor.insert {{.*}}__opresult_alias_set_attr__ = {{..}}"%inserted", "%arg0"]]
func.func @write_after_read(%t: !t, %i: index, %j: index) -> !t {
  %old = tensor.extract %t[%i] : !t
  %new = tensor.insert %old into %t[%j] : !t
  return %new : !t
}

// CHECK-LABEL: func @read_only_argument(
// CHECK-NEXT:    tensor.insert {{.*}} {__inplace_operands_attr__ = ["none", "false", "none"]}
// CONFLICT-LABEL: func @read_only_argument(
// CONFLICT-SAME:    [NOT-WRITABLE: bbArg 0]
func.func @read_only_argument(%t: !t {bufferization.writable = false}, %x: f32, %i: index) -> !t {
  %new = tensor.insert %x into %t[%i] : !t
  return %new : !t
}

// Either fill can have the buffer. The one that is analysed first gets it.
// CHECK-LABEL: func @two_claims(
// CHECK-NEXT:    linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
// CHECK-NEXT:    linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// DOWN-LABEL: func @two_claims(
// DOWN-NEXT:    linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// DOWN-NEXT:    linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
func.func @two_claims(%t: !t, %x: f32, %y: f32) -> (!t, !t) {
  %first = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
  %second = linalg.fill ins(%y : f32) outs(%t : !t) -> !t
  return %first, %second : !t, !t
}
