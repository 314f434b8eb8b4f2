// RUN: mlopt %s --canonicalize=test-convergence --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @casts_into_users(
// CHECK-NEXT: %c6 = arith.constant 6 : index
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0 = memref.load %arg0[%arg2] : memref<6xi8>
// CHECK-NEXT: memref.store %0, %arg0[%c0] : memref<6xi8>
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<6xi8> to memref<?xi8>
// CHECK-NEXT: memref.dealloc %arg0 : memref<6xi8>
// CHECK-NEXT: return %c6
func.func @casts_into_users(%m: memref<6xi8>, %other: memref<?xi8>, %i: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = memref.cast %m : memref<6xi8> to memref<?xi8>
  %1 = memref.load %0[%i] : memref<?xi8>
  memref.store %1, %0[%c0] : memref<?xi8>
  memref.copy %0, %other : memref<?xi8> to memref<?xi8>
  %2 = memref.dim %0, %c0 : memref<?xi8>
  memref.dealloc %0 : memref<?xi8>
  return %2 : index
}

// One cast from 6 to 7 would not verify.
// CHECK-LABEL: func @contradicting_casts(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<6xi8> to memref<?xi8>
// CHECK-NEXT: %cast_0 = memref.cast %cast : memref<?xi8> to memref<7xi8>
// CHECK-NEXT: return %cast_0
func.func @contradicting_casts(%m: memref<6xi8>) -> memref<7xi8> {
  %0 = memref.cast %m : memref<6xi8> to memref<?xi8>
  %1 = memref.cast %0 : memref<?xi8> to memref<7xi8>
  return %1 : memref<7xi8>
}

// CHECK-LABEL: func @needless_copies(
// CHECK-NEXT: return
func.func @needless_copies(%m: memref<6xi8>, %a: memref<0xi8>, %b: memref<?xi8>) {
  memref.copy %m, %m : memref<6xi8> to memref<6xi8>
  memref.copy %a, %b : memref<0xi8> to memref<?xi8>
  return
}

// CHECK-LABEL: func @constant_alloc_size(
// CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 16 : i64} : memref<3x?xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<3x?xi8> to memref<?x?xi8>
// CHECK-NEXT: return %cast
func.func @constant_alloc_size(%n: index) -> memref<?x?xi8> {
  %c3 = arith.constant 3 : index
  %0 = memref.alloc(%c3, %n) {alignment = 16 : i64} : memref<?x?xi8>
  return %0 : memref<?x?xi8>
}

// CHECK-LABEL: func @dead_alloc(
// CHECK-NEXT: %alloc = memref.alloc() : memref<i8>
// CHECK-NEXT: memref.store %alloc, %arg1[] : memref<memref<i8>>
// CHECK-NEXT: return
func.func @dead_alloc(%x: i8, %slot: memref<memref<i8>>) {
  %dead = memref.alloc() : memref<i8>
  memref.store %x, %dead[] : memref<i8>
  memref.dealloc %dead : memref<i8>
  %escapes = memref.alloc() : memref<i8>
  memref.store %escapes, %slot[] : memref<memref<i8>>
  return
}

// CHECK-LABEL: func @dead_realloc_still_frees_its_source(
// CHECK-NEXT: memref.dealloc %arg0 : memref<3xi8>
// CHECK-NEXT: return
func.func @dead_realloc_still_frees_its_source(%m: memref<3xi8>) {
  %0 = memref.realloc %m : memref<3xi8> to memref<6xi8>
  memref.dealloc %0 : memref<6xi8>
  return
}

// CHECK-LABEL: func @subview_of_cast(
// CHECK-NEXT: %subview = memref.subview %arg0[%arg1, 2] [2, 1] [1, 1] : memref<6x5xi8> to memref<2xi8, strided<[5], offset: ?>>
// CHECK-NEXT: %cast = memref.cast %subview : memref<2xi8, strided<[5], offset: ?>> to memref<?xi8, strided<[?], offset: ?>>
// CHECK-NEXT: return %cast
func.func @subview_of_cast(%m: memref<6x5xi8>, %i: index) -> memref<?xi8, strided<[?], offset: ?>> {
  %c2 = arith.constant 2 : index
  %0 = memref.cast %m : memref<6x5xi8> to memref<?x?xi8>
  %1 = memref.subview %0[%i, %c2][%c2, 1][1, 1] : memref<?x?xi8> to memref<?xi8, strided<[?], offset: ?>>
  return %1 : memref<?xi8, strided<[?], offset: ?>>
}

// CHECK-LABEL: func @whole_subview(
// CHECK-NEXT: return %arg0
func.func @whole_subview(%m: memref<6xi8, strided<[?]>>) -> memref<6xi8, strided<[?]>> {
  %0 = memref.subview %m[0][6][1] : memref<6xi8, strided<[?]>> to memref<6xi8, strided<[?]>>
  return %0 : memref<6xi8, strided<[?]>>
}

// All strides are dynamic, so only the sizes tell which dimension is dropped.
// CHECK-LABEL: func @dim_of_reduced_subview(
// CHECK-NEXT: return %arg1
func.func @dim_of_reduced_subview(%m: memref<?x?x?xi8, strided<[?, ?, ?]>>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %0 = memref.subview %m[0, 0, 0][1, %n, 1][1, 1, 1]
      : memref<?x?x?xi8, strided<[?, ?, ?]>> to memref<1x?xi8, strided<[?, ?]>>
  %1 = memref.dim %0, %c1 : memref<1x?xi8, strided<[?, ?]>>
  return %1 : index
}

// CHECK-LABEL: func @dim_of_reshape(
// CHECK-NEXT: %0 = memref.load %arg1[%arg2] : memref<2xindex>
// CHECK-NEXT: memref.store %arg2, %arg1[%arg2] : memref<2xindex>
// CHECK-NEXT: return %0
func.func @dim_of_reshape(%m: memref<*xi8>, %shape: memref<2xindex>, %i: index) -> index {
  %0 = memref.reshape %m(%shape) : (memref<*xi8>, memref<2xindex>) -> memref<?x?xi8>
  memref.store %i, %shape[%i] : memref<2xindex>
  %1 = memref.dim %0, %i : memref<?x?xi8>
  return %1 : index
}

// CHECK-LABEL: func @reshapes_of_cast(
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<6x5xi8> into memref<30xi8>
// CHECK-NEXT: %cast = memref.cast %collapse_shape : memref<30xi8> to memref<?xi8>
// CHECK-NEXT: %expand_shape = memref.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : memref<6x5xi8> into memref<2x3x5xi8>
// CHECK-NEXT: %cast_0 = memref.cast %expand_shape : memref<2x3x5xi8> to memref<?x3x5xi8>
// CHECK-NEXT: return %cast, %cast_0
func.func @reshapes_of_cast(%m: memref<6x5xi8>) -> (memref<?xi8>, memref<?x3x5xi8>) {
  %c2 = arith.constant 2 : index
  %0 = memref.cast %m : memref<6x5xi8> to memref<?x5xi8>
  %1 = memref.collapse_shape %0 [[0, 1]] : memref<?x5xi8> into memref<?xi8>
  %2 = memref.expand_shape %0 [[0, 1], [2]] output_shape [%c2, 3, 5] : memref<?x5xi8> into memref<?x3x5xi8>
  return %1, %2 : memref<?xi8>, memref<?x3x5xi8>
}

// CHECK-LABEL: func @metadata_put_back(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<?xi8, strided<[3]>> to memref<?xi8, strided<[?], offset: ?>>
// CHECK-NEXT: return %cast, %c3
func.func @metadata_put_back(%m: memref<?xi8, strided<[3]>>) -> (memref<?xi8, strided<[?], offset: ?>>, index) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m
      : memref<?xi8, strided<[3]>> -> memref<i8>, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride]
      : memref<i8> to memref<?xi8, strided<[?], offset: ?>>
  return %0, %stride : memref<?xi8, strided<[?], offset: ?>>, index
}

// The types are equal, but the strides need not be.
// CHECK-LABEL: func @reinterpret_with_dynamic_stride(
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [3], strides: [%arg1] : memref<3xi8, strided<[?]>> to memref<3xi8, strided<[?]>>
// CHECK-NEXT: return %reinterpret_cast
func.func @reinterpret_with_dynamic_stride(%m: memref<3xi8, strided<[?]>>, %n: index) -> memref<3xi8, strided<[?]>> {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [%n]
      : memref<3xi8, strided<[?]>> to memref<3xi8, strided<[?]>>
  return %0 : memref<3xi8, strided<[?]>>
}

// CHECK-LABEL: func @round_trips(
// CHECK-NEXT: return %arg0, %arg0
func.func @round_trips(%m: memref<2x3xi8>) -> (memref<2x3xi8>, memref<2x3xi8>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi8> to memref<3x2xi8, strided<[1, 3]>>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<3x2xi8, strided<[1, 3]>> to memref<2x3xi8>
  %2 = memref.memory_space_cast %m : memref<2x3xi8> to memref<2x3xi8, 1>
  %3 = memref.memory_space_cast %2 : memref<2x3xi8, 1> to memref<2x3xi8>
  return %1, %3 : memref<2x3xi8>, memref<2x3xi8>
}

// CHECK-LABEL: func @view_sizes(
// CHECK-NEXT: %view = memref.view %arg0[%arg1][] : memref<64xi8> to memref<5xf16>
// CHECK-NEXT: %cast = memref.cast %view : memref<5xf16> to memref<?xf16>
// CHECK-NEXT: return %cast
func.func @view_sizes(%m: memref<64xi8>, %at: index) -> memref<?xf16> {
  %c5 = arith.constant 5 : index
  %0 = memref.cast %m : memref<64xi8> to memref<?xi8>
  %1 = memref.view %0[%at][%c5] : memref<?xi8> to memref<?xf16>
  return %1 : memref<?xf16>
}

// CHECK-LABEL: func @scopes(
// CHECK-NEXT: memref.alloca_scope  {
// CHECK-NEXT: %alloca_0 = memref.alloca() : memref<3xi8>
// CHECK-NEXT: memref.copy %alloca_0, %arg0 : memref<3xi8> to memref<3xi8>
// CHECK-NEXT: }
// CHECK-NEXT: %alloca = memref.alloca() : memref<3xi8>
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: memref.copy %arg0, %alloca : memref<3xi8> to memref<3xi8>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @scopes(%m: memref<3xi8>, %c: i1) {
  memref.alloca_scope {
    %kept = memref.alloca() : memref<3xi8>
    memref.copy %kept, %m : memref<3xi8> to memref<3xi8>
  }
  scf.if %c {
    memref.alloca_scope {
      %hoisted = memref.alloca() : memref<3xi8>
      memref.copy %m, %hoisted : memref<3xi8> to memref<3xi8>
    }
  }
  return
}
