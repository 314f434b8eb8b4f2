// Which accesses to other buffers keep a temporary out of its target.
// RUN: mlopt %s --build-in-place | FileCheck %s

!t = memref<4xi32>
!whole = memref<8xi32>
!low = memref<4xi32, strided<[1]>>
!high = memref<4xi32, strided<[1], offset: 4>>

func.func private @get() -> !t

// CHECK-LABEL: func @donated_target_is_no_other_argument(
// CHECK-NOT:     memref.copy
func.func @donated_target_is_no_other_argument(%in: !t, %out: !t {tf.aliasing_output = 0 : i32}) -> !t {
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return %out : !t
}

// CHECK-LABEL: func @donated_target_may_be_a_block_argument(
// CHECK:         memref.copy
func.func @donated_target_may_be_a_block_argument(%out: !t {tf.aliasing_output = 0 : i32}) -> !t {
  cf.br ^next(%out : !t)
^next(%in: !t):
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return %out : !t
}

// CHECK-LABEL: func @donated_target_may_be_chosen(
// CHECK:         memref.copy
func.func @donated_target_may_be_chosen(%other: !t, %out: !t {tf.aliasing_output = 0 : i32}, %c: i1) -> !t {
  %in = arith.select %c, %other, %out : !t
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return %out : !t
}

// CHECK-LABEL: func @allocation_is_no_argument(
// CHECK-NOT:     memref.copy
func.func @allocation_is_no_argument(%out: !t) {
  %in = memref.alloc() : !t
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return
}

// CHECK-LABEL: func @allocation_is_nothing_older(
// CHECK-NOT:     memref.copy
func.func @allocation_is_nothing_older() {
  %first = memref.alloc() : !t
  %in = call @get() : () -> !t
  %out = memref.alloc() : !t
  %t = memref.alloc() : !t
  linalg.add ins(%in, %first : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return
}

// CHECK-LABEL: func @allocation_may_be_chosen_later(
// CHECK:         memref.copy
func.func @allocation_may_be_chosen_later(%other: !t, %c: i1) {
  %out = memref.alloc() : !t
  %in = arith.select %c, %other, %out : !t
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return
}

// CHECK-LABEL: func @chosen_target_may_be_an_allocation(
// CHECK:         memref.copy
func.func @chosen_target_may_be_an_allocation(%other: !t, %c: i1) {
  %in = memref.alloc() : !t
  %out = arith.select %c, %other, %in : !t
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return
}

// CHECK-LABEL: func @allocation_of_an_outer_block_may_be_chosen(
// CHECK-COUNT-2: memref.copy
func.func @allocation_of_an_outer_block_may_be_chosen(%other: !t, %c: i1) {
  %own = memref.alloc() : !t
  %chosen = arith.select %c, %other, %own : !t
  scf.if %c {
    %t = memref.alloc() : !t
    linalg.add ins(%chosen, %chosen : !t, !t) outs(%t : !t)
    memref.copy %t, %own : !t to !t
  } else {
    %t = memref.alloc() : !t
    linalg.add ins(%own, %own : !t, !t) outs(%t : !t)
    memref.copy %t, %chosen : !t to !t
  }
  return
}

// The first copy goes, and the op that filled its temporary then stands in the way of the second.

// CHECK-LABEL: func @two_temporaries_for_one_place(
// CHECK:         %[[SECOND:.*]] = memref.alloc
// CHECK-NEXT:    linalg.fill ins(%arg1 : i32) outs(%arg0 :
// CHECK:         memref.copy %[[SECOND]], %arg0
func.func @two_temporaries_for_one_place(%out: !t, %x: i32, %y: i32, %i: index) {
  %second = memref.alloc() : !t
  %first = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%first : !t)
  memref.store %y, %second[%i] : !t
  memref.copy %first, %out : !t to !t
  %seen = memref.load %out[%i] : !t
  memref.copy %second, %out : !t to !t
  return
}

// CHECK-LABEL: func @second_input_may_be_the_target(
// CHECK-COUNT-2: memref.copy
func.func @second_input_may_be_the_target(%a: !t, %b: !t, %out: !t) {
  %first = memref.alloc() : !t
  %second = memref.alloc() : !t
  linalg.add ins(%a, %a : !t, !t) outs(%second : !t)
  linalg.add ins(%b, %b : !t, !t) outs(%first : !t)
  memref.copy %first, %out : !t to !t
  memref.copy %second, %out : !t to !t
  return
}

// CHECK-LABEL: func @two_halves(
// CHECK-NEXT:    %[[WHOLE:.*]] = memref.alloc() : memref<8xi32>
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         return %[[WHOLE]]
func.func @two_halves(%in: !t) -> !whole {
  %a = memref.alloc() : !t
  %b = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%a : !t)
  linalg.mul ins(%a, %in : !t, !t) outs(%b : !t)
  %whole = memref.alloc() : !whole
  %low = memref.subview %whole[0] [4] [1] : !whole to !low
  memref.copy %a, %low : !t to !low
  %high = memref.subview %whole[4] [4] [1] : !whole to !high
  memref.copy %b, %high : !t to !high
  return %whole : !whole
}

// CHECK-LABEL: func @chain_of_copies(
// CHECK-NEXT:    linalg.fill {{.*}} outs(%arg0 :
// CHECK-NEXT:    return
func.func @chain_of_copies(%out: !t, %x: i32) {
  %a = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%a : !t)
  %b = memref.alloc() : !t
  memref.copy %a, %b : !t to !t
  memref.copy %b, %out : !t to !t
  return
}

// CHECK-LABEL: func @only_the_first_write_may_be_a_fill_that_moves(
// CHECK:         memref.copy
func.func @only_the_first_write_may_be_a_fill_that_moves(%out: !whole, %x: i32, %y: i32, %i: index) {
  %low = memref.subview %out[0] [4] [1] : !whole to !low
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  memref.store %x, %low[%i] : !low
  linalg.fill ins(%y : i32) outs(%out : !whole)
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @padding_and_its_value_move_up(
// CHECK-NEXT:    memref.subview
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    linalg.map outs(%arg0 :
// CHECK-NOT:     memref.copy
func.func @padding_and_its_value_move_up(%out: !whole, %x: i32) {
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  %padding = arith.addi %x, %x : i32
  linalg.map outs(%out : !whole) (%old: i32) {
    %square = arith.muli %padding, %padding : i32
    linalg.yield %square : i32
  }
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @target_is_freed_while_the_temporary_lives(
// CHECK:         memref.copy
func.func @target_is_freed_while_the_temporary_lives(%out: !t, %x: i32, %i: index) -> i32 {
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  memref.dealloc %out : !t
  %y = memref.load %t[%i] : !t
  return %y : i32
}

// CHECK-LABEL: func @target_is_written_once_the_temporary_is_dead(
// CHECK-NOT:     memref.copy
func.func @target_is_written_once_the_temporary_is_dead(%out: !t, %x: i32, %i: index) {
  memref.store %x, %out[%i] : !t
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  memref.store %x, %out[%i] : !t
  return
}

// CHECK-LABEL: func @view_of_the_temporary_outlives_the_write(
// CHECK:         memref.copy
func.func @view_of_the_temporary_outlives_the_write(%out: !t, %x: i32, %i: index) -> i32 {
  %t = memref.alloc() : !t
  %view = memref.subview %t[1] [2] [1] : !t to memref<2xi32, strided<[1], offset: 1>>
  memref.copy %t, %out : !t to !t
  memref.store %x, %out[%i] : !t
  %y = memref.load %view[%i] : memref<2xi32, strided<[1], offset: 1>>
  return %y : i32
}

// CHECK-LABEL: func @temporary_is_used_in_another_block(
// CHECK:         memref.copy
func.func @temporary_is_used_in_another_block(%out: !t, %x: i32, %i: index) -> i32 {
  %t = memref.alloc() : !t
  memref.copy %t, %out : !t to !t
  cf.br ^next
^next:
  memref.store %x, %out[%i] : !t
  %y = memref.load %t[%i] : !t
  return %y : i32
}

// CHECK-LABEL: func @call_before_the_target_exists(
// CHECK-NOT:     memref.copy
func.func @call_before_the_target_exists(%x: i32) -> !t {
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  %unrelated = call @get() : () -> !t
  %out = memref.alloc() : !t
  memref.copy %t, %out : !t to !t
  return %out : !t
}

// CHECK-LABEL: func @part_of_a_reshape_may_be_any_part(
// CHECK:         memref.copy
func.func @part_of_a_reshape_may_be_any_part(%out: !whole) {
  %rows = memref.expand_shape %out [[0, 1]] output_shape [2, 4] : !whole into memref<2x4xi32>
  %row = memref.subview %rows[1, 0] [1, 4] [1, 1] : memref<2x4xi32> to !high
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  %t = memref.alloc() : !t
  linalg.add ins(%row, %row : !high, !high) outs(%t : !t)
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @reshape_of_a_part_stays_in_that_part(
// CHECK-NOT:     memref.copy
!square = memref<2x2xi32>
func.func @reshape_of_a_part_stays_in_that_part(%out: !whole, %i: index) {
  %low = memref.subview %out[0] [4] [1] : !whole to !low
  %square = memref.expand_shape %low [[0, 1]] output_shape [2, 2] : !low into !square
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  %t = memref.alloc() : !t
  %x = memref.load %square[%i, %i] : !square
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @reinterpreted_part_may_reach_further(
// CHECK:         memref.copy
func.func @reinterpreted_part_may_reach_further(%out: !whole, %i: index) {
  %low = memref.subview %out[0] [4] [1] : !whole to !low
  %all = memref.reinterpret_cast %low to offset: [0], sizes: [8], strides: [1] : !low to !whole
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  %t = memref.alloc() : !t
  %x = memref.load %all[%i] : !whole
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @two_parts_of_one_row(
// CHECK-NOT:     memref.copy
!row = memref<8xi32, strided<[1], offset: 8>>
func.func @two_parts_of_one_row(%out: memref<2x8xi32>, %i: index) {
  %row = memref.subview %out[1, 0] [1, 8] [1, 1] : memref<2x8xi32> to !row
  %left = memref.subview %row[0] [4] [1] : !row to memref<4xi32, strided<[1], offset: 8>>
  %right = memref.subview %row[4] [4] [1] : !row to memref<4xi32, strided<[1], offset: 12>>
  %t = memref.alloc() : !t
  %x = memref.load %left[%i] : memref<4xi32, strided<[1], offset: 8>>
  memref.copy %t, %right : !t to memref<4xi32, strided<[1], offset: 12>>
  return
}

// CHECK-LABEL: func @another_memory_space(
// CHECK:         memref.copy
func.func @another_memory_space(%out: memref<4xi32, 1>) {
  %t = memref.alloc() : !t
  memref.copy %t, %out : !t to memref<4xi32, 1>
  return
}

// CHECK-LABEL: func @rows_of_the_target_may_have_gaps(
// CHECK:         memref.copy
!rows = memref<2x2xi32, strided<[?, 1]>>
func.func @rows_of_the_target_may_have_gaps(%out: !rows) {
  %t = memref.alloc() : !t
  %square = memref.expand_shape %t [[0, 1]] output_shape [2, 2] : !t into !square
  memref.copy %square, %out : !square to !rows
  return
}
