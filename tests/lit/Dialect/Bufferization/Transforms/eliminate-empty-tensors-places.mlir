// Where the slice that stands for an empty tensor is taken, if anywhere.
// RUN: mlopt %s --eliminate-empty-tensors | FileCheck %s
// RUN: mlopt %s --choose-destinations | FileCheck %s --check-prefix=CHOSEN

!t = tensor<4xf32>
!whole = tensor<8xf32>

// CHECK-LABEL: func @as_early_as_the_offset_allows(
// CHECK:         %[[AT:.*]] = arith.addi
// CHECK-NEXT:    %[[PART:.*]] = tensor.extract_slice %arg0[%[[AT]]]
// CHECK-NEXT:    arith.negf
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[PART]] :
func.func @as_early_as_the_offset_allows(%whole: !whole, %x: f32, %i: index) -> !whole {
  %e = tensor.empty() : !t
  %at = arith.addi %i, %i : index
  %y = arith.negf %x : f32
  %f = linalg.fill ins(%y : f32) outs(%e : !t) -> !t
  %r = tensor.insert_slice %f into %whole[%at] [4] [1] : !t into !whole
  return %r : !whole
}

// CHECK-LABEL: func @offset_moves_up(
// CHECK:         arith.addi
// CHECK-NEXT:    %[[AT:.*]] = arith.muli
// CHECK-NEXT:    %[[PART:.*]] = tensor.extract_slice %arg0[%[[AT]]]
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[PART]] :
// CHOSEN-LABEL: func @offset_moves_up(
// CHOSEN:         tensor.extract_slice
func.func @offset_moves_up(%whole: !whole, %t: !t, %i: index) -> !whole {
  %e = tensor.empty() : !t
  %f = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
  %j = arith.addi %i, %i : index
  %at = arith.muli %j, %j : index
  %r = tensor.insert_slice %f into %whole[%at] [4] [1] : !t into !whole
  return %r : !whole
}

// Making a tensor earlier could raise the peak.
// CHECK-LABEL: func @destination_moves_up(
// CHECK:         tensor.splat
// CHECK-NEXT:    tensor.extract_slice
// CHOSEN-LABEL: func @destination_moves_up(
// CHOSEN-NOT:     tensor.extract_slice
func.func @destination_moves_up(%x: f32, %t: !t) -> !whole {
  %e = tensor.empty() : !t
  %f = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
  %whole = tensor.splat %x : !whole
  %r = tensor.insert_slice %f into %whole[4] [4] [1] : !t into !whole
  return %r : !whole
}

// CHECK-LABEL: func @through_a_cast(
// CHECK:         %[[PART:.*]] = tensor.extract_slice
// CHECK-NEXT:    %[[CAST:.*]] = tensor.cast %[[PART]] : tensor<4xf32> to tensor<?xf32>
// CHECK:         linalg.fill {{.*}} outs(%[[CAST]] :
// CHOSEN-LABEL: func @through_a_cast(
func.func @through_a_cast(%whole: !whole, %x: f32, %n: index) -> !whole {
  %e = tensor.empty(%n) : tensor<?xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %four = tensor.cast %f : tensor<?xf32> to !t
  %r = tensor.insert_slice %four into %whole[4] [4] [1] : !t into !whole
  return %r : !whole
}

// CHECK-LABEL: func @not_through_a_reshape(
// CHECK-NOT:     tensor.extract_slice
func.func @not_through_a_reshape(%whole: !whole, %x: f32) -> !whole {
  %e = tensor.empty() : tensor<2x2xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<2x2xf32>) -> tensor<2x2xf32>
  %flat = tensor.collapse_shape %f [[0, 1]] : tensor<2x2xf32> into !t
  %r = tensor.insert_slice %flat into %whole[4] [4] [1] : !t into !whole
  return %r : !whole
}

// The place may be out of bounds unless the insertion runs.
// CHECK-LABEL: func @guarded_insertion(
// CHECK-NOT:     tensor.extract_slice
// CHECK:         scf.if
// CHECK-NEXT:      tensor.insert_slice
// CHECK-NEXT:      %[[PART:.*]] = tensor.extract_slice
// CHECK-NEXT:      linalg.fill {{.*}} outs(%[[PART]] :
func.func @guarded_insertion(%a: !whole, %b: !whole, %x: f32, %i: index, %fits: i1) {
  %e = tensor.empty() : !t
  %outside = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  scf.if %fits {
    %r = tensor.insert_slice %outside into %a[%i] [4] [1] : !t into !whole
    %inside = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
    %s = tensor.insert_slice %inside into %b[%i] [4] [1] : !t into !whole
  }
  return
}

// CHECK-LABEL: func @guarded_insertion_that_always_fits(
// CHECK-NEXT:    tensor.extract_slice
func.func @guarded_insertion_that_always_fits(%whole: !whole, %x: f32, %c: i1) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  scf.if %c {
    %r = tensor.insert_slice %f into %whole[4] [4] [1] : !t into !whole
  }
  return
}

// CHECK-LABEL: func @parallel_insertion(
// CHECK:         scf.forall (%[[I:.*]]) in
// CHECK-NEXT:      tensor.extract_slice %{{.*}}[%[[I]]]
func.func @parallel_insertion(%whole: !whole, %x: f32, %n: index) -> !whole {
  %r = scf.forall (%i) in (%n) shared_outs(%shared = %whole) -> !whole {
    %e = tensor.empty() : tensor<1xf32>
    %f = linalg.fill ins(%x : f32) outs(%e : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %f into %shared[%i] [1] [1] : tensor<1xf32> into !whole
    }
  }
  return %r : !whole
}

// Both inputs would have to be copied, where the result takes one copy.
// CHECK-LABEL: func @stencil(
// CHECK:         tensor.extract_slice %arg0[2]
// CHOSEN-LABEL: func @stencil(
// CHOSEN-NOT:     tensor.extract_slice %arg0[2]
func.func @stencil(%whole: !whole) -> !whole {
  %left = tensor.extract_slice %whole[1] [4] [1] : !whole to !t
  %right = tensor.extract_slice %whole[3] [4] [1] : !whole to !t
  %e = tensor.empty() : !t
  %sum = linalg.add ins(%left, %right : !t, !t) outs(%e : !t) -> !t
  %r = tensor.insert_slice %sum into %whole[2] [4] [1] : !t into !whole
  return %r : !whole
}

// CHOSEN-LABEL: func @one_input_overlaps(
// CHOSEN:         linalg.map {{.*}} outs(%extracted_slice
!pair = tensor<2xf32>
func.func @one_input_overlaps(%whole: !whole, %other: !whole) -> !whole {
  %shifted = tensor.extract_slice %whole[1] [2] [1] : !whole to !pair
  %same = tensor.extract_slice %whole[2] [2] [1] : !whole to !pair
  %apart = tensor.extract_slice %whole[4] [2] [1] : !whole to !pair
  %foreign = tensor.extract_slice %other[1] [2] [1] : !whole to !pair
  %e = tensor.empty() : !pair
  %m = linalg.map ins(%shifted, %same, %apart, %foreign : !pair, !pair, !pair, !pair) outs(%e : !pair)
      (%a: f32, %b: f32, %c: f32, %d: f32, %out: f32) {
    linalg.yield %a : f32
  }
  %r = tensor.insert_slice %m into %whole[2] [2] [1] : !pair into !whole
  return %r : !whole
}

// CHECK-LABEL: func @copies(
// CHECK:         linalg.fill ins(%arg2 : f32) outs(%arg0 :
// CHECK:         %[[EMPTY:.*]] = tensor.empty() : tensor<4xf16>
// CHECK-NEXT:    linalg.fill ins(%arg3 : f16) outs(%[[EMPTY]] :
func.func @copies(%a: !t, %b: !t, %x: f32, %narrow: f16) -> (!t, !t) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  %plain = linalg.copy ins(%f : !t) outs(%a : !t) -> !t
  %e16 = tensor.empty() : tensor<4xf16>
  %f16 = linalg.fill ins(%narrow : f16) outs(%e16 : tensor<4xf16>) -> tensor<4xf16>
  %widened = linalg.copy ins(%f16 : tensor<4xf16>) outs(%b : !t) -> !t
  return %plain, %widened : !t, !t
}

// Only one tensor may stand for the buffer.
// CHECK-LABEL: func @promise_moves(
// CHECK:         bufferization.to_tensor %arg0 restrict writable
// CHECK:         bufferization.materialize_in_destination %{{.*}} in writable %arg0
func.func @promise_moves(%m: memref<4xf32>, %x: f32) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func @result_is_lent_as_a_memref(
// CHECK-NOT:     bufferization.to_tensor
func.func @result_is_lent_as_a_memref(%m: memref<4xf32>, %x: f32) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  %lent = bufferization.to_buffer %f read_only : !t to memref<4xf32>
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func @offset_depends_on_the_writer(
// CHECK-NOT:     tensor.extract_slice
func.func @offset_depends_on_the_writer(%whole: !whole, %v: vector<4xf32>) -> !whole {
  %c0 = arith.constant 0 : index
  %e = tensor.empty() : !t
  %f = vector.transfer_write %v, %e[%c0] : vector<4xf32>, !t
  %at = tensor.rank %f : !t
  %r = tensor.insert_slice %f into %whole[%at] [4] [1] : !t into !whole
  return %r : !whole
}

// Each insertion finds the first use that still names the empty tensor.
// CHECK-LABEL: func @two_uses_meet(
// CHECK-DAG:     %[[FIRST:.*]] = tensor.extract_slice %arg0[0]
// CHECK-DAG:     %[[SECOND:.*]] = tensor.extract_slice %arg1[4]
// CHECK:         linalg.fill ins(%arg2 : i32) outs(%[[SECOND]]
// CHECK:         linalg.fill ins(%arg3 : i32) outs(%[[FIRST]]
func.func @two_uses_meet(%first: tensor<8xi32>, %second: tensor<8xi32>, %k: i32, %n: i32, %c: i1)
    -> (tensor<8xi32>, tensor<8xi32>) {
  %empty = tensor.empty() : tensor<4xi32>
  %ks = linalg.fill ins(%k : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  %ns = linalg.fill ins(%n : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  %either = arith.select %c, %ks, %ns : tensor<4xi32>
  %0 = tensor.insert_slice %either into %first[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
  %1 = tensor.insert_slice %either into %second[4] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %0, %1 : tensor<8xi32>, tensor<8xi32>
}
