// DEFINE: %{options} = bufferize-function-boundaries test-analysis-only
// RUN: mlopt %s --one-shot-bufferize="%{options} analysis-heuristic=bottom-up-from-terminators" | FileCheck %s

!t = tensor<4xi32>

// The chain that the loop yields gets the buffer, though the other fill comes later.
// CHECK-LABEL: func @yielded_chain_goes_first(
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// CHECK-NEXT:    linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
func.func @yielded_chain_goes_first(%t: !t, %x: i32, %n: index) -> !t {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %t) -> !t {
    %yielded = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
    %scratch = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
    %y = tensor.extract %scratch[%i] : !t
    scf.yield %yielded : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @write_is_on_another_path_than_the_read(
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
func.func @write_is_on_another_path_than_the_read(%t: !t, %x: i32, %c: i1, %i: index) -> i32 {
  cf.cond_br %c, ^write, ^read
^read:
  %old = tensor.extract %t[%i] : !t
  return %old : i32
^write:
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  %y = tensor.extract %new[%i] : !t
  return %y : i32
}

// CHECK-LABEL: func @read_is_on_another_path_than_the_write(
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
func.func @read_is_on_another_path_than_the_write(%t: !t, %x: i32, %c: i1, %i: index) -> i32 {
  cf.cond_br %c, ^read, ^write
^read:
  %old = tensor.extract %t[%i] : !t
  return %old : i32
^write:
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  %y = tensor.extract %new[%i] : !t
  return %y : i32
}

func.func private @constant() -> !t {
  %t = arith.constant dense<[1, 2, 3, 4]> : !t
  return %t : !t
}

func.func private @same(%t: !t {bufferization.writable = false}) -> !t {
  return %t : !t
}

// CHECK-LABEL: func @result_is_as_writable_as_its_source(
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
func.func @result_is_as_writable_as_its_source(%t: !t, %x: i32) {
  %constant = call @constant() : () -> !t
  %a = linalg.fill ins(%x : i32) outs(%constant : !t) -> !t
  %ours = call @same(%t) : (!t) -> !t
  %b = linalg.fill ins(%x : i32) outs(%ours : !t) -> !t
  return
}

// CHECK-LABEL: func @always_calls_itself(
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
func.func @always_calls_itself(%x: i32) -> !t {
  %t = call @always_calls_itself(%x) : (i32) -> !t
  %r = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  return %r : !t
}

func.func private @one_buffer_twice(%x: i32) -> (!t, !t) {
  %t = tensor.splat %x : !t
  return %t, %t : !t, !t
}

// CHECK-LABEL: func @results_share_a_buffer(
// CHECK:         linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
func.func @results_share_a_buffer(%x: i32, %i: index) -> i32 {
  %a, %b = call @one_buffer_twice(%x) : (i32) -> (!t, !t)
  %new = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
  %old = tensor.extract %b[%i] : !t
  return %old : i32
}
