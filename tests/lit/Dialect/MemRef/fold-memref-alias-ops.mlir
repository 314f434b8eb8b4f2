// RUN: mlopt %s --fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @load_through_subview(
// CHECK-NEXT: %c5 = arith.constant 5 : index
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%arg1]
// CHECK-NEXT: %1 = memref.load %arg0[%0, %c5] : memref<9x9xi8>
// CHECK-NEXT: return %1
func.func @load_through_subview(%m: memref<9x9xi8>, %i: index) -> i8 {
  %0 = memref.subview %m[1, 5][3, 1][2, 1] : memref<9x9xi8> to memref<3xi8, strided<[18], offset: 14>>
  %1 = memref.load %0[%i] : memref<3xi8, strided<[18], offset: 14>>
  return %1 : i8
}

// The index of the dimension of size 7 must not land on one of size one.
// CHECK-LABEL: func @dropped_dimension_with_dynamic_strides(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0 = memref.load %arg0[%arg1, %arg2, %c0] : memref<?x?x?xi8, strided<[?, ?, ?]>>
// CHECK-NEXT: return %0
func.func @dropped_dimension_with_dynamic_strides(%m: memref<?x?x?xi8, strided<[?, ?, ?]>>, %i: index, %j: index) -> i8 {
  %0 = memref.subview %m[0, 0, 0][1, 7, 1][1, 1, 1]
      : memref<?x?x?xi8, strided<[?, ?, ?]>> to memref<1x7xi8, strided<[?, ?]>>
  %1 = memref.load %0[%i, %j] : memref<1x7xi8, strided<[?, ?]>>
  return %1 : i8
}

// CHECK-LABEL: func @store_through_expand(
// CHECK-NEXT: %0 = affine.linearize_index disjoint [%arg2, %arg3] by (%arg1, 3) : index
// CHECK-NEXT: memref.store %arg4, %arg0[%0] : memref<?xi8>
// CHECK-NEXT: return
func.func @store_through_expand(%m: memref<?xi8>, %n: index, %i: index, %j: index, %x: i8) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%n, 3] : memref<?xi8> into memref<?x3xi8>
  memref.store %x, %0[%i, %j] : memref<?x3xi8>
  return
}

// CHECK-LABEL: func @load_through_collapse(
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<5x?xi8> -> memref<i8>, index, index, index, index, index
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg1 into (5, %sizes#1) : index, index
// CHECK-NEXT: %1 = memref.load %arg0[%0#0, %0#1] : memref<5x?xi8>
// CHECK-NEXT: return %1
func.func @load_through_collapse(%m: memref<5x?xi8>, %i: index) -> i8 {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<5x?xi8> into memref<?xi8>
  %1 = memref.load %0[%i] : memref<?xi8>
  return %1 : i8
}

// CHECK-LABEL: func @subview_of_subview(
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0] -> (s0 + 3)>()[%arg1]
// CHECK-NEXT: %subview = memref.subview %arg0[4, %0] [1, 2] [1, 1] : memref<9x9xi8> to memref<2xi8, strided<[1], offset: ?>>
// CHECK-NEXT: return %subview
func.func @subview_of_subview(%m: memref<9x9xi8>, %i: index) -> memref<2xi8, strided<[1], offset: ?>> {
  %0 = memref.subview %m[4, %i][1, 6][1, 1] : memref<9x9xi8> to memref<6xi8, strided<[1], offset: ?>>
  %1 = memref.subview %0[3][2][1] : memref<6xi8, strided<[1], offset: ?>> to memref<2xi8, strided<[1], offset: ?>>
  return %1 : memref<2xi8, strided<[1], offset: ?>>
}

// CHECK-LABEL: func @transfers_through_subview(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %subview = memref.subview %arg0[0, 2] [6, 1] [1, 1] : memref<9x9xi8> to memref<6xi8, strided<[9], offset: 2>>
// CHECK-NEXT: %0 = vector.transfer_read %subview[%arg1], %arg2 : memref<6xi8, strided<[9], offset: 2>>, vector<3xi8>
// CHECK-NEXT: vector.transfer_write %0, %arg0[%arg1, %c2] {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>} : vector<3xi8>, memref<9x9xi8>
// CHECK-NEXT: return
func.func @transfers_through_subview(%m: memref<9x9xi8>, %i: index, %x: i8) {
  %0 = memref.subview %m[0, 2][6, 1][1, 1] : memref<9x9xi8> to memref<6xi8, strided<[9], offset: 2>>
  %may_overrun = vector.transfer_read %0[%i], %x : memref<6xi8, strided<[9], offset: 2>>, vector<3xi8>
  vector.transfer_write %may_overrun, %0[%i] {in_bounds = [true]} : vector<3xi8>, memref<6xi8, strided<[9], offset: 2>>
  return
}

// CHECK-LABEL: func @vector_load_through_expand(
// CHECK-NEXT: %0 = affine.linearize_index [%arg1, %arg2] by (3, 4) : index
// CHECK-NEXT: %1 = vector.load %arg0[%0] : memref<12xi8>, vector<2xi8>
// CHECK-NEXT: return %1
func.func @vector_load_through_expand(%m: memref<12xi8>, %i: index, %j: index) -> vector<2xi8> {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [3, 4] : memref<12xi8> into memref<3x4xi8>
  %1 = vector.load %0[%i, %j] : memref<3x4xi8>, vector<2xi8>
  return %1 : vector<2xi8>
}

// Past the end of a row the read gives padding, where the source has the next row.
// CHECK-LABEL: func @transfer_may_overrun_a_row(
// CHECK-NEXT: %expand_shape = memref.expand_shape %arg0 {{\[}}[0, 1]] output_shape [3, 4] : memref<12xi8> into memref<3x4xi8>
// CHECK-NEXT: %0 = vector.transfer_read %expand_shape[%arg1, %arg1], %arg2 : memref<3x4xi8>, vector<3xi8>
// CHECK-NEXT: return %0
func.func @transfer_may_overrun_a_row(%m: memref<12xi8>, %i: index, %x: i8) -> vector<3xi8> {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [3, 4] : memref<12xi8> into memref<3x4xi8>
  %1 = vector.transfer_read %0[%i, %i], %x : memref<3x4xi8>, vector<3xi8>
  return %1 : vector<3xi8>
}

// The rows of the view are two rows apart in the source.
// CHECK-LABEL: func @vector_rows_skip(
// CHECK-NEXT: %subview = memref.subview %arg0[0, 0] [4, 4] [2, 1] : memref<8x4xi8> to memref<4x4xi8, strided<[8, 1]>>
// CHECK-NEXT: %0 = vector.load %subview[%arg1, %arg1] : memref<4x4xi8, strided<[8, 1]>>, vector<2x4xi8>
// CHECK-NEXT: return %0
func.func @vector_rows_skip(%m: memref<8x4xi8>, %i: index) -> vector<2x4xi8> {
  %0 = memref.subview %m[0, 0][4, 4][2, 1] : memref<8x4xi8> to memref<4x4xi8, strided<[8, 1]>>
  %1 = vector.load %0[%i, %i] : memref<4x4xi8, strided<[8, 1]>>, vector<2x4xi8>
  return %1 : vector<2x4xi8>
}

// CHECK-LABEL: func @indices_go_outside_the_mask(
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0] -> (s0 + 2)>()[%arg1]
// CHECK-NEXT: vector.mask %arg3 { vector.transfer_read %arg0[%0], %arg2
func.func @indices_go_outside_the_mask(%m: memref<9xi8>, %i: index, %x: i8, %mask: vector<3xi1>) -> vector<3xi8> {
  %0 = memref.subview %m[2][6][1] : memref<9xi8> to memref<6xi8, strided<[1], offset: 2>>
  %1 = vector.mask %mask {
    vector.transfer_read %0[%i], %x {in_bounds = [true]} : memref<6xi8, strided<[1], offset: 2>>, vector<3xi8>
  } : vector<3xi1> -> vector<3xi8>
  return %1 : vector<3xi8>
}
