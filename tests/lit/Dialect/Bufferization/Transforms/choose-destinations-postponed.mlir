// A pinned value is computed after the last read of its argument, where that is possible and costs no memory.
// RUN: mlopt %s --choose-destinations | FileCheck %s

!t = tensor<4xf32>

func.func private @make() -> !t
func.func private @show(!t)

// CHECK-LABEL: func @users_move_along(
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    tensor.extract_slice %arg0
// CHECK-NEXT:    tensor.extract
// CHECK-NEXT:    %[[FIRST:.*]] = tensor.insert %arg1 into %arg0
// CHECK-NEXT:    tensor.insert %arg1 into %[[FIRST]]
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    tensor.dim
func.func @users_move_along(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> (!t, f32) {
  %first = tensor.insert %x into %out[%i] : !t
  %j = arith.addi %i, %i : index
  %second = tensor.insert %x into %first[%j] : !t
  %view = tensor.extract_slice %out[0] [2] [1] : !t to tensor<2xf32>
  %old = tensor.extract %view[%i] : tensor<2xf32>
  %k = arith.muli %i, %i : index
  %size = tensor.dim %out, %i : !t
  return %second, %old : !t, f32
}

// CHECK-LABEL: func @in_a_loop(
// CHECK:         scf.for {{.*}} iter_args(%[[STATE:[^ ]*]] =
// CHECK-NEXT:      tensor.extract %[[STATE]]
// CHECK-NEXT:      linalg.fill {{.*}} outs(%[[STATE]] :
func.func @in_a_loop(%t: !t {bufferization.writable = true}, %x: f32, %n: index) -> (!t, f32) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%state = %t, %y = %x) -> (!t, f32) {
    %e = tensor.empty() : !t
    %next = linalg.fill ins(%y : f32) outs(%e : !t) -> !t
    %old = tensor.extract %state[%i] : !t
    scf.yield %next, %old : !t, f32
  }
  return %r#0, %r#1 : !t, f32
}

// CHECK-LABEL: func @reader_needs_the_update(
// CHECK-NEXT:    tensor.insert
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    arith.addf
func.func @reader_needs_the_update(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> (!t, !t) {
  %new = tensor.insert %x into %out[%i] : !t
  %j = arith.addi %i, %i : index
  %both = arith.addf %new, %out : !t
  return %new, %both : !t, !t
}

// CHECK-LABEL: func @user_has_effects(
// CHECK-NEXT:    tensor.insert
func.func @user_has_effects(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> (!t, f32) {
  %new = tensor.insert %x into %out[%i] : !t
  call @show(%new) : (!t) -> ()
  %old = tensor.extract %out[%i] : !t
  return %new, %old : !t, f32
}

// CHECK-LABEL: func @argument_is_returned_too(
// CHECK-NEXT:    tensor.insert
func.func @argument_is_returned_too(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> (!t, !t) {
  %new = tensor.insert %x into %out[%i] : !t
  return %new, %out : !t, !t
}

// CHECK-LABEL: func @input_as_large_as_the_argument(
// CHECK:         tensor.extract %arg0
// CHECK-NEXT:    arith.addf
func.func @input_as_large_as_the_argument(%out: !t {tf.aliasing_output = 0 : i32}, %t: !t, %i: index) -> (!t, f32) {
  %input = call @make() : () -> !t
  %new = arith.addf %input, %t : !t
  %old = tensor.extract %out[%i] : !t
  return %new, %old : !t, f32
}

// CHECK-LABEL: func @inputs_larger_than_the_argument(
// CHECK:         arith.addf
// CHECK-NEXT:    tensor.extract %arg0
func.func @inputs_larger_than_the_argument(%out: !t {tf.aliasing_output = 0 : i32}, %i: index) -> (!t, f32) {
  %a = call @make() : () -> !t
  %b = call @make() : () -> !t
  %new = arith.addf %a, %b : !t
  %old = tensor.extract %out[%i] : !t
  return %new, %old : !t, f32
}

// CHECK-LABEL: func @input_lives_on_anyway(
// CHECK:         tensor.extract %arg0
// CHECK-NEXT:    arith.addf
func.func @input_lives_on_anyway(%out: !t {tf.aliasing_output = 0 : i32}, %i: index) -> (!t, f32, !t) {
  %a = call @make() : () -> !t
  %b = call @make() : () -> !t
  %new = arith.addf %a, %b : !t
  %old = tensor.extract %out[%i] : !t
  return %new, %old, %b : !t, f32, !t
}

// CHECK-LABEL: func @input_can_be_made_again(
// CHECK:         tensor.extract %arg0
// CHECK-NEXT:    tensor.splat
// CHECK-NEXT:    arith.addf
func.func @input_can_be_made_again(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> (!t, f32) {
  %a = call @make() : () -> !t
  %b = tensor.splat %x : !t
  %new = arith.addf %a, %b : !t
  %old = tensor.extract %out[%i] : !t
  return %new, %old : !t, f32
}

// The first update reads %b, and so has to stay ahead of the second.
// CHECK-LABEL: func @input_is_updated_in_between(
// CHECK-NEXT:    arith.addf
// CHECK-NEXT:    tensor.from_elements
// CHECK-NEXT:    tensor.extract
func.func @input_is_updated_in_between(%a: !t {tf.aliasing_output = 0 : i32}, %b: !t {tf.aliasing_output = 1 : i32}, %x: f32, %i: index) -> (!t, !t, f32) {
  %new_a = arith.addf %a, %b : !t
  %new_b = tensor.from_elements %x, %x, %x, %x : !t
  %old = tensor.extract %a[%i] : !t
  return %new_a, %new_b, %old : !t, !t, f32
}

// CHECK-LABEL: func @input_is_updated_afterwards(
// CHECK-NEXT:    tensor.extract
// CHECK-NEXT:    arith.addf
// CHECK-NEXT:    tensor.from_elements
func.func @input_is_updated_afterwards(%a: !t {tf.aliasing_output = 0 : i32}, %b: !t {tf.aliasing_output = 1 : i32}, %x: f32, %i: index) -> (!t, !t, f32) {
  %new_a = arith.addf %a, %b : !t
  %old = tensor.extract %a[%i] : !t
  %new_b = tensor.from_elements %x, %x, %x, %x : !t
  return %new_a, %new_b, %old : !t, !t, f32
}

// CHECK-LABEL: func @update_is_in_another_block(
// CHECK-NEXT:    tensor.extract
func.func @update_is_in_another_block(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> (!t, f32) {
  %old = tensor.extract %out[%i] : !t
  cf.br ^next
^next:
  %new = tensor.insert %x into %out[%i] : !t
  return %new, %old : !t, f32
}
