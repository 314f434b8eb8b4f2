// RUN: mlopt %s --one-shot-bufferize=bufferize-function-boundaries --verify-semantics > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: not grep -e "tensor<" -e warning %t

// mlir-opt refuses these.

// CHECK-LABEL: func @bitcast(
// CHECK:         arith.bitcast %{{.*}} : f32 to i32
func.func @bitcast(%t: tensor<?xf32>) -> tensor<?xi32> {
  %r = tensor.bitcast %t : tensor<?xf32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: func @gather_rows(
// CHECK:         memref.alloc(%{{.*}}, %{{.*}}) {{.*}} : memref<?x?xf32>
func.func @gather_rows(%t: tensor<6x?xf32>, %rows: tensor<?x1xindex>) -> tensor<?x?xf32> {
  %r = tensor.gather %t[%rows] gather_dims([0]) : (tensor<6x?xf32>, tensor<?x1xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func @expand_a_scalar(
// CHECK:         memref.expand_shape %arg0 [] output_shape [1, 1]
func.func @expand_a_scalar(%t: tensor<f32>) -> tensor<?x1xf32> {
  %c1 = arith.constant 1 : index
  %r = tensor.expand_shape %t [] output_shape [%c1, 1] : tensor<f32> into tensor<?x1xf32>
  return %r : tensor<?x1xf32>
}

// No subview may start at the end of a dimension, so an empty part there is not copied.
// CHECK-LABEL: func @concat_with_empty_tail(
// CHECK:         %[[PART:.*]] = memref.subview %{{.*}}[0] [4] [1]
// CHECK-NEXT:    memref.copy %arg0, %[[PART]]
// CHECK-NOT:     memref.subview
// CHECK:         return
func.func @concat_with_empty_tail(%head: tensor<4xf32>, %tail: tensor<0xf32>) -> tensor<4xf32> {
  %joined = tensor.concat dim(0) %head, %tail : (tensor<4xf32>, tensor<0xf32>) -> tensor<4xf32>
  return %joined : tensor<4xf32>
}

// CHECK-LABEL: func @concat_without_rows(
// CHECK-NEXT:    %[[JOINED:.*]] = memref.alloc() {{.*}} : memref<0x5xf32>
// CHECK-NOT:     memref.subview
// CHECK:         return %[[JOINED]]
func.func @concat_without_rows(%left: tensor<0x2xf32>, %right: tensor<0x3xf32>) -> tensor<0x5xf32> {
  %joined = tensor.concat dim(1) %left, %right : (tensor<0x2xf32>, tensor<0x3xf32>) -> tensor<0x5xf32>
  return %joined : tensor<0x5xf32>
}

// CHECK-LABEL: func @pad_of_nothing(
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @pad_of_nothing(%source: tensor<0xf32>, %margin: f32) -> tensor<2xf32> {
  %padded = tensor.pad %source low[2] high[0] {
  ^bb0(%index: index):
    tensor.yield %margin : f32
  } : tensor<0xf32> to tensor<2xf32>
  return %padded : tensor<2xf32>
}
