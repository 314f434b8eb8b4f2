// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 13

// The count shows that there is no allocation or copy beyond those below.

// CHECK-LABEL: func @insert_in_place(
// CHECK:         memref.store %arg1, %arg0[
// CHECK:         return %arg0
func.func @insert_in_place(%t: tensor<6xf32>, %x: f32, %i: index) -> tensor<6xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func @old_value_is_read(
// CHECK:         %[[SIZE:.*]] = memref.dim %arg0
// CHECK:         %[[NEW:.*]] = memref.alloc(%[[SIZE]]) {alignment = 64 : i64}
// CHECK:         memref.copy %arg0, %[[NEW]]
// CHECK:         memref.store %arg1, %[[NEW]]
// CHECK:         memref.load %arg0
func.func @old_value_is_read(%t: tensor<?xf32>, %x: f32, %i: index) -> (tensor<?xf32>, f32) {
  %r = tensor.insert %x into %t[%i] : tensor<?xf32>
  %old = tensor.extract %t[%i] : tensor<?xf32>
  return %r, %old : tensor<?xf32>, f32
}

// The slice is updated where it lies. What is left is a copy of it onto itself, for --canonicalize.
// CHECK-LABEL: func @matching_slices(
// CHECK:         %[[TILE:.*]] = memref.subview %arg0[1, 2] [1, 3] [1, 1]
// CHECK-SAME:      to memref<3xf32, strided<[1], offset: 8>>
// CHECK:         memref.store %arg1, %[[TILE]]
// CHECK:         memref.copy %[[TILE]]
// CHECK:         return %arg0
func.func @matching_slices(%t: tensor<2x6xf32>, %x: f32, %i: index) -> tensor<2x6xf32> {
  %tile = tensor.extract_slice %t[1, 2] [1, 3] [1, 1] : tensor<2x6xf32> to tensor<3xf32>
  %new = tensor.insert %x into %tile[%i] : tensor<3xf32>
  %r = tensor.insert_slice %new into %t[1, 2] [1, 3] [1, 1] : tensor<3xf32> into tensor<2x6xf32>
  return %r : tensor<2x6xf32>
}

// CHECK-LABEL: func @other_slice(
// CHECK:         %[[TILE:.*]] = memref.alloc() {{.*}} : memref<3xf32>
// CHECK:         memref.copy %{{.*}}, %[[TILE]]
// CHECK:         memref.store %arg1, %[[TILE]]
// CHECK:         memref.copy %[[TILE]]
func.func @other_slice(%t: tensor<6xf32>, %x: f32, %i: index) -> tensor<6xf32> {
  %tile = tensor.extract_slice %t[0] [3] [1] : tensor<6xf32> to tensor<3xf32>
  %new = tensor.insert %x into %tile[%i] : tensor<3xf32>
  %r = tensor.insert_slice %new into %t[2] [3] [1] : tensor<3xf32> into tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func @collapse_with_gaps(
// CHECK:         %[[DENSE:.*]] = memref.alloc() {{.*}} : memref<2x2xf32>
// CHECK:         memref.copy %{{.*}}, %[[DENSE]]
// CHECK:         memref.collapse_shape %[[DENSE]]
func.func @collapse_with_gaps(%t: tensor<2x6xf32>) -> tensor<4xf32> {
  %tile = tensor.extract_slice %t[0, 1] [2, 2] [1, 1] : tensor<2x6xf32> to tensor<2x2xf32>
  %r = tensor.collapse_shape %tile [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @pad_and_concat(
// CHECK:         %[[PADDED:.*]] = memref.alloc() {{.*}} : memref<5xf32>
// CHECK:         linalg.map outs(%[[PADDED]]
// CHECK:         memref.copy %arg0
// CHECK:         memref.alloc() {{.*}} : memref<7xf32>
// CHECK:         memref.copy %[[PADDED]]
// CHECK:         memref.copy %arg0
func.func @pad_and_concat(%t: tensor<2xf32>, %x: f32) -> tensor<7xf32> {
  %padded = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<5xf32>
  %r = tensor.concat dim(0) %padded, %t : (tensor<5xf32>, tensor<2xf32>) -> tensor<7xf32>
  return %r : tensor<7xf32>
}
