// RUN: mlopt %s --build-in-place --verify-semantics --mlir-pass-statistics 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=COUNT < %t
// RUN: not grep warning %t

// COUNT: (S) 7 num-

!t = memref<4xi32>
!whole = memref<8xi32>
!low = memref<4xi32, strided<[1]>>
!high = memref<4xi32, strided<[1], offset: 4>>

// CHECK-LABEL: func @in_a_later_buffer(
// CHECK-NEXT:    %[[WHOLE:.*]] = memref.alloc() : memref<8xi32>
// CHECK-NEXT:    %[[PART:.*]] = memref.subview %[[WHOLE]][4]
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[WHOLE]] :
// CHECK-NEXT:    linalg.add {{.*}} outs(%[[PART]] :
// CHECK-NEXT:    return
func.func @in_a_later_buffer(%in: !t, %padding: i32) -> !whole {
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  %whole = memref.alloc() : !whole
  linalg.fill ins(%padding : i32) outs(%whole : !whole)
  %part = memref.subview %whole[4] [4] [1] : !whole to !high
  memref.copy %t, %part : !t to !high
  return %whole : !whole
}

func.func private @clear(%t: !t) {
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%t : !t)
  return
}

// CHECK-LABEL: func @call_may_write_the_target(
// CHECK:         memref.copy
func.func @call_may_write_the_target(%out: !t, %x: i32) {
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  call @clear(%out) : (!t) -> ()
  memref.copy %t, %out : !t to !t
  return
}

// CHECK-LABEL: func @temporary_written_after_the_copy(
// CHECK:         memref.copy
func.func @temporary_written_after_the_copy(%out: !t, %x: i32, %y: i32) {
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  linalg.fill ins(%y : i32) outs(%t : !t)
  return
}

// CHECK-LABEL: func @both_read_after_the_copy(
// CHECK-NOT:     memref.copy
func.func @both_read_after_the_copy(%out: !t, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  %a = memref.load %out[%c0] : !t
  %b = memref.load %t[%c0] : !t
  return %a, %b : i32, i32
}

// CHECK-LABEL: func @target_read_before_the_copy(
// CHECK:         memref.copy
func.func @target_read_before_the_copy(%out: !t, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  %old = memref.load %out[%c0] : !t
  memref.copy %t, %out : !t to !t
  return %old : i32
}

// CHECK-LABEL: func @target_written_while_the_temporary_lives(
// CHECK:         memref.copy
func.func @target_written_while_the_temporary_lives(%out: !t, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  linalg.fill ins(%y : i32) outs(%out : !t)
  %kept = memref.load %t[%c0] : !t
  return %kept : i32
}

// CHECK-LABEL: func @another_part_is_read(
// CHECK-NOT:     memref.copy
func.func @another_part_is_read(%out: !whole) {
  %low = memref.subview %out[0] [4] [1] : !whole to !low
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  %t = memref.alloc() : !t
  linalg.add ins(%low, %low : !low, !low) outs(%t : !t)
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @parts_share_one_element(
// CHECK:         memref.copy
func.func @parts_share_one_element(%out: !whole) {
  %low = memref.subview %out[0] [4] [1] : !whole to !low
  %next = memref.subview %out[3] [4] [1] : !whole to memref<4xi32, strided<[1], offset: 3>>
  %t = memref.alloc() : !t
  linalg.add ins(%low, %low : !low, !low) outs(%t : !t)
  memref.copy %t, %next : !t to memref<4xi32, strided<[1], offset: 3>>
  return
}

// CHECK-LABEL: func @even_and_odd_elements(
// CHECK-NOT:     memref.copy
!even = memref<4xi32, strided<[2]>>
!odd = memref<4xi32, strided<[2], offset: 1>>
func.func @even_and_odd_elements(%out: !whole) {
  %even = memref.subview %out[0] [4] [2] : !whole to !even
  %odd = memref.subview %out[1] [4] [2] : !whole to !odd
  %t = memref.alloc() : !t
  linalg.add ins(%even, %even : !even, !even) outs(%t : !t)
  memref.copy %t, %odd : !t to !odd
  return
}

// CHECK-LABEL: func @arguments_may_be_one_buffer(
// CHECK:         memref.copy
func.func @arguments_may_be_one_buffer(%in: !t, %out: !t) {
  %t = memref.alloc() : !t
  linalg.add ins(%in, %in : !t, !t) outs(%t : !t)
  memref.copy %t, %out : !t to !t
  return
}

// CHECK-LABEL: func @copied_on_one_path(
// CHECK:         memref.copy
func.func @copied_on_one_path(%out: !t, %x: i32, %c: i1) {
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  scf.if %c {
    memref.copy %t, %out : !t to !t
  }
  return
}

// CHECK-LABEL: func @through_a_collapse(
// CHECK-NEXT:    %[[SQUARE:.*]] = memref.expand_shape %arg0 {{.*}} output_shape [2, 2]
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[SQUARE]] :
// CHECK-NOT:     memref.copy
func.func @through_a_collapse(%out: !t, %x: i32) {
  %t = memref.alloc() : memref<2x2xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<2x2xi32>)
  %flat = memref.collapse_shape %t [[0, 1]] : memref<2x2xi32> into !t
  memref.copy %flat, %out : !t to !t
  return
}

// CHECK-LABEL: func @through_an_expansion(
// CHECK-NEXT:    %[[FLAT:.*]] = memref.collapse_shape %arg0
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[FLAT]] :
// CHECK-NOT:     memref.copy
func.func @through_an_expansion(%out: memref<2x2xi32>, %x: i32) {
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  %square = memref.expand_shape %t [[0, 1]] output_shape [2, 2] : !t into memref<2x2xi32>
  memref.copy %square, %out : memref<2x2xi32> to memref<2x2xi32>
  return
}

// CHECK-LABEL: func @target_has_gaps_between_rows(
// CHECK:         memref.copy
func.func @target_has_gaps_between_rows(%out: memref<2x4xi32>, %x: i32) {
  %left = memref.subview %out[0, 0] [2, 2] [1, 1] : memref<2x4xi32> to memref<2x2xi32, strided<[4, 1]>>
  %t = memref.alloc() : !t
  linalg.fill ins(%x : i32) outs(%t : !t)
  %square = memref.expand_shape %t [[0, 1]] output_shape [2, 2] : !t into memref<2x2xi32>
  memref.copy %square, %left : memref<2x2xi32> to memref<2x2xi32, strided<[4, 1]>>
  return
}

// CHECK-LABEL: func @vectors_need_a_unit_stride(
// CHECK:         memref.copy
func.func @vectors_need_a_unit_stride(%out: !whole, %v: vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %even = memref.subview %out[0] [4] [2] : !whole to !even
  %t = memref.alloc() : !t
  vector.transfer_write %v, %t[%c0] : vector<4xi32>, !t
  memref.copy %t, %even : !t to !even
  return
}

// CHECK-LABEL: func @vectors_get_a_unit_stride(
// CHECK-NOT:     memref.copy
func.func @vectors_get_a_unit_stride(%out: !whole, %v: vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : !t
  vector.transfer_write %v, %t[%c0] : vector<4xi32>, !t
  %high = memref.subview %out[4] [4] [1] : !whole to !high
  memref.copy %t, %high : !t to !high
  return
}

// CHECK-LABEL: func @place_depends_on_the_temporary(
// CHECK:         memref.copy
func.func @place_depends_on_the_temporary(%out: !whole) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %t = memref.alloc() : !t
  linalg.fill ins(%two : i32) outs(%t : !t)
  %first = memref.load %t[%c0] : !t
  %at = arith.index_cast %first : i32 to index
  %part = memref.subview %out[%at] [4] [1] : !whole to memref<4xi32, strided<[1], offset: ?>>
  memref.copy %t, %part : !t to memref<4xi32, strided<[1], offset: ?>>
  return
}

// %whole would be live together with %big.
// CHECK-LABEL: func @peak_would_rise(
// CHECK:         memref.copy
func.func @peak_would_rise(%x: i32) -> !whole {
  %t = memref.alloc() : !t
  %big = memref.alloc() : memref<4x16xi32>
  linalg.fill ins(%x : i32) outs(%big : memref<4x16xi32>)
  linalg.fill ins(%x : i32) outs(%t : !t)
  linalg.reduce { arith.addi } ins(%big : memref<4x16xi32>) outs(%t : !t) dimensions = [1]
  %whole = memref.alloc() : !whole
  linalg.fill ins(%x : i32) outs(%whole : !whole)
  %part = memref.subview %whole[4] [4] [1] : !whole to !high
  memref.copy %t, %part : !t to !high
  return %whole : !whole
}
