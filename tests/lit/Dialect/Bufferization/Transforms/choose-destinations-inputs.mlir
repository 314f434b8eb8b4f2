// Which input an elementwise op overwrites, if any. Each function is about its `linalg.exp` or `linalg.mul`.
// RUN: mlopt %s --choose-destinations | FileCheck %s

!t = tensor<4xf32>
!square = tensor<2x2xf32>
#same = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: func @view_is_used_later(
// CHECK:         linalg.exp {{.*}} outs(%arg1 :
func.func @view_is_used_later(%t: !t {bufferization.writable = true}, %init: !t) -> (!t, !t, tensor<1xf32>) {
  %square = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : !t into !square
  %r = linalg.exp ins(%t : !t) outs(%init : !t) -> !t
  %corner = tensor.extract_slice %square[0, 0] [1, 1] [1, 1] : !square to tensor<1xf32>
  return %r, %init, %corner : !t, !t, tensor<1xf32>
}

// CHECK-LABEL: func @only_the_size_is_used_later(
// CHECK:         linalg.exp {{.*}} outs(%arg0 :
func.func @only_the_size_is_used_later(%t: !t {bufferization.writable = true}, %init: !t, %i: index) -> (!t, !t, index) {
  %r = linalg.exp ins(%t : !t) outs(%init : !t) -> !t
  %size = tensor.dim %t, %i : !t
  return %r, %init, %size : !t, !t, index
}

// CHECK-LABEL: func @used_in_another_block(
// CHECK:         %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[EMPTY]] :
func.func @used_in_another_block(%t: !t {bufferization.writable = true}) -> (!t, !t) {
  %e = tensor.empty() : !t
  %r = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
  cf.br ^next
^next:
  return %r, %t : !t, !t
}

// CHECK-LABEL: func @reshape_of_an_own_buffer(
// CHECK-NEXT:    %[[FLAT:.*]] = tensor.collapse_shape
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[FLAT]] :
func.func @reshape_of_an_own_buffer(%s: !square {bufferization.writable = true}) -> !t {
  %flat = tensor.collapse_shape %s [[0, 1]] : !square into !t
  %e = tensor.empty() : !t
  %r = linalg.exp ins(%flat : !t) outs(%e : !t) -> !t
  return %r : !t
}

// A slice would keep the whole buffer alive, and the others may not be written.
// CHECK-LABEL: func @not_the_functions_to_reuse(
// CHECK-COUNT-3: tensor.empty
func.func @not_the_functions_to_reuse(%long: tensor<8xf32> {bufferization.writable = true}, %t: !t, %x: f32, %i: index) -> (!t, !t, !t) {
  %e = tensor.empty() : !t
  %part = tensor.extract_slice %long[0] [4] [1] : tensor<8xf32> to !t
  %a = linalg.exp ins(%part : !t) outs(%e : !t) -> !t
  %weights = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !square
  %flat = tensor.collapse_shape %weights [[0, 1]] : !square into !t
  %b = linalg.exp ins(%flat : !t) outs(%e : !t) -> !t
  %callers = tensor.insert %x into %t[%i] : !t
  %c = linalg.exp ins(%callers : !t) outs(%e : !t) -> !t
  return %a, %b, %c : !t, !t, !t
}

// CHECK-LABEL: func @updates_that_go_to_a_copy(
// CHECK-NOT:     tensor.empty
func.func @updates_that_go_to_a_copy(%t: !t {bufferization.writable = false}, %x: f32, %i: index) -> (!t, !t) {
  %e = tensor.empty() : !t
  %weights = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !t
  %of_constant = tensor.insert %x into %weights[%i] : !t
  %a = linalg.exp ins(%of_constant : !t) outs(%e : !t) -> !t
  %of_argument = tensor.insert %x into %t[%i] : !t
  %b = linalg.exp ins(%of_argument : !t) outs(%e : !t) -> !t
  return %a, %b : !t, !t
}

// CHECK-LABEL: func @another_element_type(
// CHECK:         tensor.empty
func.func @another_element_type(%t: tensor<4xf16> {bufferization.writable = true}) -> !t {
  %e = tensor.empty() : !t
  %r = linalg.copy ins(%t : tensor<4xf16>) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @also_read_transposed(
// CHECK:         tensor.empty
func.func @also_read_transposed(%s: !square {bufferization.writable = true}) -> !square {
  %e = tensor.empty() : !square
  %r = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> (j, i)>, #same], iterator_types = ["parallel", "parallel"]}
      ins(%s, %s : !square, !square) outs(%e : !square) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> !square
  return %r : !square
}

// CHECK-LABEL: func @also_read_through_a_view(
// CHECK:         tensor.empty
func.func @also_read_through_a_view(%t: !t {bufferization.writable = true}) -> !t {
  %view = tensor.extract_slice %t[3] [4] [-1] : !t to !t
  %e = tensor.empty() : !t
  %r = linalg.mul ins(%t, %view : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}

// The op then reads its input just as it writes it.
// CHECK-LABEL: func @only_the_chosen_input_is_indexed_anew(
// CHECK:         indexing_maps = [#[[SAME:.*]], #[[ZERO:.*]], #[[SAME]]], {{.*}} outs(%arg0 :
// CHECK-NOT:     #[[SAME]], #[[SAME]]
!row = tensor<1x4xf32>
#zero = affine_map<(i, j) -> (0, j)>
func.func @only_the_chosen_input_is_indexed_anew(%a: !row {bufferization.writable = true}, %b: !row) -> !row {
  %e = tensor.empty() : !row
  %r = linalg.generic {indexing_maps = [#zero, #zero, #same], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !row, !row) outs(%e : !row) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> !row
  return %r : !row
}

// CHECK-LABEL: func @init_dies_here_too(
// CHECK:         linalg.exp {{.*}} outs(%arg1 :
func.func @init_dies_here_too(%t: !t {bufferization.writable = true}, %init: !t) -> !t {
  %r = linalg.exp ins(%t : !t) outs(%init : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @init_is_a_slice(
// CHECK:         %[[PART:.*]] = tensor.extract_slice
// CHECK:         linalg.exp {{.*}} outs(%[[PART]] :
func.func @init_is_a_slice(%t: !t {bufferization.writable = true}, %long: tensor<8xf32>) -> tensor<8xf32> {
  %part = tensor.extract_slice %long[0] [4] [1] : tensor<8xf32> to !t
  %r = linalg.exp ins(%t : !t) outs(%part : !t) -> !t
  %whole = tensor.insert_slice %r into %long[0] [4] [1] : !t into tensor<8xf32>
  return %whole : tensor<8xf32>
}

// CHECK-LABEL: func @ignored_fill_goes(
// CHECK-NEXT:    linalg.exp {{.*}} outs(%arg0 :
// CHECK-NEXT:    return
func.func @ignored_fill_goes(%t: !t {bufferization.writable = true}, %x: f32) -> !t {
  %e = tensor.empty() : !t
  %filled = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  %r = linalg.exp ins(%t : !t) outs(%filled : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @fill_with_another_user_stays(
// CHECK-NEXT:    %[[FILLED:.*]] = linalg.fill
// CHECK-NEXT:    linalg.exp {{.*}} outs(%arg0 :
// CHECK-NEXT:    return %{{.*}}, %[[FILLED]]
func.func @fill_with_another_user_stays(%t: !t {bufferization.writable = true}, %other: !t, %x: f32) -> (!t, !t) {
  %filled = linalg.fill ins(%x : f32) outs(%other : !t) -> !t
  %r = linalg.exp ins(%t : !t) outs(%filled : !t) -> !t
  return %r, %filled : !t, !t
}

// The caller's tensor is copied once, and each trip then works in that copy rather than in its own temporary.
// CHECK-LABEL: func @loop_from_the_callers_tensor(
// CHECK-NEXT:    %[[COPY:.*]] = bufferization.alloc_tensor() copy(%arg0)
// CHECK-NEXT:    %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[STATE:.*]] = %[[COPY]])
// CHECK:           %[[PRODUCT:.*]] = linalg.mul {{.*}} outs(%[[STATE]] :
// CHECK-NEXT:      linalg.exp {{.*}} outs(%[[PRODUCT]] :
// CHECK:         linalg.exp {{.*}} outs(%[[LAST]] :
func.func @loop_from_the_callers_tensor(%t: !t, %n: index, %x: f32) -> !t {
  %e = tensor.empty() : !t
  %last = scf.for %i = %n to %n step %n iter_args(%state = %t) -> !t {
    %own = tensor.splat %x : !t
    %product = linalg.mul ins(%own, %state : !t, !t) outs(%e : !t) -> !t
    %next = linalg.exp ins(%product : !t) outs(%e : !t) -> !t
    scf.yield %next : !t
  }
  %r = linalg.exp ins(%last : !t) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @no_copy_for_an_op_after_the_loop(
// CHECK-NEXT:    scf.for {{.*}} = %arg0)
// CHECK:         tensor.empty
func.func @no_copy_for_an_op_after_the_loop(%t: !t, %n: index, %x: f32) -> !t {
  %last = scf.for %i = %n to %n step %n iter_args(%state = %t) -> !t {
    %next = tensor.insert %x into %state[%i] : !t
    scf.yield %next : !t
  }
  %e = tensor.empty() : !t
  %r = linalg.exp ins(%last : !t) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @no_copy_of_an_own_tensor(
// CHECK-NEXT:    scf.for {{.*}} iter_args(%[[STATE:.*]] = %arg0)
// CHECK-NEXT:      linalg.exp {{.*}} outs(%[[STATE]] :
func.func @no_copy_of_an_own_tensor(%t: !t {bufferization.writable = true}, %n: index) -> !t {
  %last = scf.for %i = %n to %n step %n iter_args(%state = %t) -> !t {
    %e = tensor.empty() : !t
    %next = linalg.exp ins(%state : !t) outs(%e : !t) -> !t
    scf.yield %next : !t
  }
  return %last : !t
}

// CHECK-LABEL: func @next_trip_reads_it_again(
// CHECK:         scf.for
// CHECK-NEXT:      %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:      linalg.exp {{.*}} outs(%[[EMPTY]] :
func.func @next_trip_reads_it_again(%t: !t {tf.aliasing_output = 0 : i32}, %n: index) -> !t {
  %e = tensor.empty() : !t
  scf.for %i = %n to %n step %n {
    %r = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
  }
  return %e : !t
}

// Nothing is known of the buffer that a call returns.
func.func private @get() -> !t

// CHECK-LABEL: func @updates_of_a_foreign_buffer(
// CHECK-NOT:     bufferization.alloc_tensor
// CHECK-COUNT-2: tensor.empty
func.func @updates_of_a_foreign_buffer(%x: f32, %n: index) -> (!t, !t) {
  %e = tensor.empty() : !t
  %first = call @get() : () -> !t
  %updated = tensor.insert %x into %first[%n] : !t
  %r = linalg.exp ins(%updated : !t) outs(%e : !t) -> !t
  %second = call @get() : () -> !t
  %last = scf.for %i = %n to %n step %n iter_args(%state = %second) -> !t {
    %next = linalg.exp ins(%state : !t) outs(%e : !t) -> !t
    scf.yield %next : !t
  }
  return %r, %last : !t, !t
}
