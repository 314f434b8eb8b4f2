// RUN: mlopt %s --choose-destinations | FileCheck %s

// The init is the start of the sum, so the argument that the result is bound for cannot take its place.
// CHECK-LABEL: func @init_is_read(
// CHECK:         %[[START:.*]] = tensor.insert %arg3 into %arg2
// CHECK:         linalg.matvec {{.*}} outs(%[[START]] :
func.func @init_is_read(%out: tensor<2xi32> {tf.aliasing_output = 0 : i32}, %m: tensor<2x2xi32>, %v: tensor<2xi32>,
    %x: i32, %i: index) -> tensor<2xi32> {
  %start = tensor.insert %x into %v[%i] : tensor<2xi32>
  %r = linalg.matvec ins(%m, %v : tensor<2x2xi32>, tensor<2xi32>) outs(%start : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

!t = tensor<4xf32>
!d = tensor<?xf32>

// CHECK-LABEL: func @chain_starts_in_the_argument(
// CHECK-NEXT:    %[[ZEROS:.*]] = linalg.fill {{.*}} outs(%arg0 :
// CHECK-NEXT:    %[[SUM:.*]] = linalg.matvec {{.*}} outs(%[[ZEROS]] :
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[SUM]] :
func.func @chain_starts_in_the_argument(%out: !t {tf.aliasing_output = 0 : i32}, %m: tensor<4x4xf32>, %v: !t, %x: f32) -> !t {
  %e = tensor.empty() : !t
  %zeros = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  %sum = linalg.matvec ins(%m, %v : tensor<4x4xf32>, !t) outs(%zeros : !t) -> !t
  %r = linalg.exp ins(%sum : !t) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @empty_init_of_an_update(
// CHECK-NEXT:    tensor.insert %arg1 into %arg0
func.func @empty_init_of_an_update(%out: !t {tf.aliasing_output = 0 : i32}, %x: f32, %i: index) -> !t {
  %e = tensor.empty() : !t
  %r = tensor.insert %x into %e[%i] : !t
  return %r : !t
}

// CHECK-LABEL: func @ignored_init_of_another_argument(
// CHECK-NEXT:    linalg.exp {{.*}} outs(%arg0 :
func.func @ignored_init_of_another_argument(%out: !t {tf.aliasing_output = 0 : i32}, %t: !t, %init: !t) -> !t {
  %r = linalg.exp ins(%t : !t) outs(%init : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @size_may_differ(
// CHECK:         tensor.empty
func.func @size_may_differ(%out: !d {tf.aliasing_output = 0 : i32}, %x: f32, %n: index) -> !d {
  %e = tensor.empty(%n) : !d
  %r = linalg.fill ins(%x : f32) outs(%e : !d) -> !d
  return %r : !d
}

// CHECK-LABEL: func @op_reads_the_argument_transposed(
// CHECK:         tensor.empty
!square = tensor<2x2xf32>
func.func @op_reads_the_argument_transposed(%out: !square {tf.aliasing_output = 0 : i32}) -> !square {
  %e = tensor.empty() : !square
  %r = linalg.transpose ins(%out : !square) outs(%e : !square) permutation = [1, 0]
  return %r : !square
}

// CHECK-LABEL: func @argument_goes_before_another_input(
// CHECK-NEXT:    linalg.mul {{.*}} outs(%arg1 :
func.func @argument_goes_before_another_input(%own: !t {bufferization.writable = true}, %out: !t {tf.aliasing_output = 0 : i32}) -> !t {
  %e = tensor.empty() : !t
  %r = linalg.mul ins(%own, %out : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @argument_is_kept_for_its_result(
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[EMPTY]] :
// CHECK-NEXT:    linalg.fill {{.*}} outs(%arg0 :
func.func @argument_is_kept_for_its_result(%out: !t {tf.aliasing_output = 1 : i32}, %x: f32) -> (!t, !t) {
  %e = tensor.empty() : !t
  %other = linalg.exp ins(%out : !t) outs(%e : !t) -> !t
  %r = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  return %other, %r : !t, !t
}

// Both are on their way to the argument, and the second must not destroy the first.
// CHECK-LABEL: func @argument_is_taken_once(
// CHECK-NEXT:    %[[FIRST:.*]] = linalg.exp {{.*}} outs(%arg0 :
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.abs {{.*}} outs(%[[EMPTY]] :
// CHECK-NEXT:    linalg.mul {{.*}} outs(%[[FIRST]] :
func.func @argument_is_taken_once(%out: !t {tf.aliasing_output = 0 : i32}, %t: !t) -> !t {
  %e = tensor.empty() : !t
  %a = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
  %b = linalg.abs ins(%t : !t) outs(%e : !t) -> !t
  %r = linalg.mul ins(%b, %a : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @taken_once_in_each_branch(
// CHECK:           scf.if %arg3
// CHECK-NEXT:        linalg.exp {{.*}} outs(%arg0 :
// CHECK:           else
// CHECK-NEXT:        linalg.abs {{.*}} outs(%arg0 :
// CHECK:         else
// CHECK-NEXT:      %[[FIRST:.*]] = linalg.negf {{.*}} outs(%arg0 :
// CHECK-NEXT:      %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:      linalg.abs {{.*}} outs(%[[EMPTY]] :
func.func @taken_once_in_each_branch(%out: !t {tf.aliasing_output = 0 : i32}, %t: !t, %c: i1, %d: i1) -> !t {
  %e = tensor.empty() : !t
  %r = scf.if %c -> !t {
    %inner = scf.if %d -> !t {
      %a = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
      scf.yield %a : !t
    } else {
      %a = linalg.abs ins(%out : !t) outs(%e : !t) -> !t
      scf.yield %a : !t
    }
    scf.yield %inner : !t
  } else {
    %a = linalg.negf ins(%out : !t) outs(%e : !t) -> !t
    %b = linalg.abs ins(%t : !t) outs(%e : !t) -> !t
    %product = linalg.mul ins(%a, %b : !t, !t) outs(%e : !t) -> !t
    scf.yield %product : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @read_later_in_the_same_branch(
// CHECK:         scf.if
// CHECK-NEXT:      tensor.empty
// CHECK:         else
// CHECK-NEXT:      tensor.extract
// CHECK-NEXT:      linalg.abs {{.*}} outs(%arg0 :
func.func @read_later_in_the_same_branch(%out: !t {tf.aliasing_output = 0 : i32}, %t: !t, %c: i1, %i: index) -> !t {
  %e = tensor.empty() : !t
  %r = scf.if %c -> !t {
    %a = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
    %late = tensor.extract %out[%i] : !t
    scf.yield %a : !t
  } else {
    %early = tensor.extract %out[%i] : !t
    %a = linalg.abs ins(%t : !t) outs(%e : !t) -> !t
    scf.yield %a : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @read_in_another_block(
// CHECK-NEXT:    tensor.empty
func.func @read_in_another_block(%out: !t {tf.aliasing_output = 0 : i32}, %t: !t, %i: index) -> !t {
  %e = tensor.empty() : !t
  %r = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
  cf.br ^next
^next:
  %late = tensor.extract %out[%i] : !t
  return %r : !t
}

// The next trip reads %state again, though nothing does later in this one.
// CHECK-LABEL: func @inner_loop_reads_the_state(
// CHECK:         %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[EMPTY]] :
func.func @inner_loop_reads_the_state(%t: !t {bufferization.writable = true}, %m: tensor<4x4xf32>, %n: index, %x: f32) {
  %e = tensor.empty() : !t
  %outer = scf.for %i = %n to %n step %n iter_args(%state = %t) -> !t {
    %start = tensor.splat %x : !t
    %inner = scf.for %j = %n to %n step %n iter_args(%sum = %start) -> !t {
      %term = linalg.exp ins(%state : !t) outs(%e : !t) -> !t
      %next = linalg.matvec ins(%m, %term : tensor<4x4xf32>, !t) outs(%sum : !t) -> !t
      scf.yield %next : !t
    }
    scf.yield %inner : !t
  }
  return
}

// CHECK-LABEL: func @update_in_the_argument_is_kept_for_its_result(
// CHECK:         %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[EMPTY]] :
func.func @update_in_the_argument_is_kept_for_its_result(%out: !t {tf.aliasing_output = 1 : i32}, %t: !t, %x: f32, %i: index) -> (!t, !t) {
  %updated = tensor.insert %x into %out[%i] : !t
  %e = tensor.empty() : !t
  %other = linalg.exp ins(%updated : !t) outs(%e : !t) -> !t
  return %other, %t : !t, !t
}
