// RUN: mlopt %s --expand-strided-metadata --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @row(
// CHECK-NEXT: %base_buffer, {{.*}} = memref.extract_strided_metadata %arg0
// CHECK-NEXT: %[[AT:.*]] = affine.apply affine_map<()[s0] -> (s0 * 8 + 1)>()[%arg1]
// CHECK-NEXT: memref.reinterpret_cast %base_buffer to offset: [%[[AT]]], sizes: [3], strides: [2]
func.func @row(%m: memref<4x8xf32>, %i: index) -> memref<3xf32, strided<[2], offset: ?>> {
  %0 = memref.subview %m[%i, 1] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, strided<[2], offset: ?>>
  return %0 : memref<3xf32, strided<[2], offset: ?>>
}

// CHECK-LABEL: func @two_dynamic_sizes(
// CHECK: %[[STRIDE:.*]] = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%arg2]
// CHECK-NEXT: sizes: [%arg1, 2, %arg2], strides: [%[[STRIDE]], %arg2, 1]
func.func @two_dynamic_sizes(%m: memref<?xf32>, %a: index, %b: index) -> memref<?x2x?xf32> {
  %0 = memref.expand_shape %m [[0, 1, 2]] output_shape [%a, 2, %b] : memref<?xf32> into memref<?x2x?xf32>
  return %0 : memref<?x2x?xf32>
}

// With one column, the elements lie 8 apart.
// CHECK-LABEL: func @size_may_be_one(
// CHECK: %[[IS_ONE:.*]] = arith.cmpi eq, %sizes#1, %c1
// CHECK-NEXT: %[[STRIDE:.*]] = arith.select %[[IS_ONE]], %c8, %c1
// CHECK-NEXT: strides: [%[[STRIDE]]]
func.func @size_may_be_one(%m: memref<4x?xf32, strided<[8, 1]>>) -> memref<?xf32, strided<[?]>> {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32, strided<[8, 1]>> into memref<?xf32, strided<[?]>>
  return %0 : memref<?xf32, strided<[?]>>
}

// CHECK-LABEL: func @of_an_allocation(
// CHECK-NOT: memref.extract_strided_metadata
// CHECK: return %c0, %c3, %arg0
func.func @of_an_allocation(%n: index) -> (index, index, index) {
  %m = memref.alloc(%n) : memref<3x?xf32>
  %0:6 = memref.extract_strided_metadata %m : memref<3x?xf32> -> memref<f32>, index, index, index, index, index
  return %0#1, %0#2, %0#4 : index, index, index
}

// CHECK-LABEL: func @pointers(
// CHECK: memref.extract_aligned_pointer_as_index %view
func.func @pointers(%bytes: memref<64xi8>, %shift: index) -> index {
  %0 = memref.view %bytes[%shift][] : memref<64xi8> to memref<4xf32>
  %1 = memref.subview %0[0] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1]>>
  %2 = memref.extract_aligned_pointer_as_index %1 : memref<2xf32, strided<[1]>> -> index
  return %2 : index
}
