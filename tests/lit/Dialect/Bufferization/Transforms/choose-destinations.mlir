// RUN: mlopt %s --choose-destinations --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t

!t = tensor<4xi32>

// CHECK-LABEL: func @splat_becomes_a_fill(
// CHECK-NEXT:    %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.fill ins(%[[SEVEN]] :
func.func @splat_becomes_a_fill(%x: i32) -> !t {
  %sevens = arith.constant dense<7> : !t
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%sevens : !t) {
  ^bb0(%old: i32):
    %sum = arith.addi %old, %x : i32
    linalg.yield %sum : i32
  } -> !t
  return %r : !t
}

// CHECK-LABEL: func @dying_input_is_overwritten(
// CHECK:         %[[SUM:.*]] = linalg.add
// CHECK-NEXT:    linalg.mul {{.*}} outs(%[[SUM]] :
func.func @dying_input_is_overwritten(%t: !t) -> !t {
  %e = tensor.empty() : !t
  %sum = linalg.add ins(%t, %t : !t, !t) outs(%e : !t) -> !t
  %r = linalg.mul ins(%sum, %t : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @living_input_is_kept(
// CHECK:         linalg.add
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.mul {{.*}} outs(%[[EMPTY]] :
func.func @living_input_is_kept(%t: !t) -> (!t, !t) {
  %e = tensor.empty() : !t
  %sum = linalg.add ins(%t, %t : !t, !t) outs(%e : !t) -> !t
  %r = linalg.mul ins(%sum, %t : !t, !t) outs(%e : !t) -> !t
  return %r, %sum : !t, !t
}

// CHECK-LABEL: func @unit_dimension_indexed_by_zero(
// CHECK:         %[[SUM:.*]] = linalg.add
// CHECK-NEXT:    linalg.generic {{.*}} outs(%[[SUM]] :
!row = tensor<1x4xi32>
func.func @unit_dimension_indexed_by_zero(%t: !row) -> !row {
  %e = tensor.empty() : !row
  %sum = linalg.add ins(%t, %t : !row, !row) outs(%e : !row) -> !row
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%sum : !row) outs(%e : !row) {
  ^bb0(%in: i32, %out: i32):
    %square = arith.muli %in, %in : i32
    linalg.yield %square : i32
  } -> !row
  return %r : !row
}

// CHECK-LABEL: func @payload_reads_the_input_elsewhere(
// CHECK:         linalg.add
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.map {{.*}} outs(%[[EMPTY]] :
func.func @payload_reads_the_input_elsewhere(%t: !t) -> !t {
  %c0 = arith.constant 0 : index
  %e = tensor.empty() : !t
  %sum = linalg.add ins(%t, %t : !t, !t) outs(%e : !t) -> !t
  %r = linalg.map ins(%sum : !t) outs(%e : !t) (%in: i32, %out: i32) {
    %first = tensor.extract %sum[%c0] : !t
    %difference = arith.subi %in, %first : i32
    linalg.yield %difference : i32
  }
  return %r : !t
}

// CHECK-LABEL: func @only_writable_arguments_are_overwritten(
// CHECK-NEXT:    linalg.add {{.*}} outs(%arg1 :
func.func @only_writable_arguments_are_overwritten(
    %lent: !t {bufferization.writable = false}, %given: !t {bufferization.writable = true}) -> !t {
  %e = tensor.empty() : !t
  %sum = linalg.add ins(%lent, %given : !t, !t) outs(%e : !t) -> !t
  return %sum : !t
}
