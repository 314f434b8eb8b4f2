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
