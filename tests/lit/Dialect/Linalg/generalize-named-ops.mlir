// RUN: mlopt %s --linalg-generalize-named-ops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @strided_convolution
func.func @strided_convolution(%image: memref<1x9x2xi8>, %filter: memref<2x2x4xi8>, %out: memref<1x3x4xi32>) {
  // CHECK-NEXT: -> (d0, d1 * 3 + d3 * 2, d4)>, {{.*}} -> (d3, d4, d2)>, {{.*}} -> (d0, d1, d2)>]
  // CHECK-SAME: ["parallel", "parallel", "parallel", "reduction", "reduction"]
  // CHECK:      %0 = arith.extsi %in : i8 to i32
  // CHECK-NEXT: %1 = arith.extsi %in_0 : i8 to i32
  // CHECK-NEXT: %2 = arith.muli %0, %1
  // CHECK-NEXT: %3 = arith.addi %out, %2
  linalg.conv_1d_nwc_wcf {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
    ins(%image, %filter : memref<1x9x2xi8>, memref<2x2x4xi8>) outs(%out : memref<1x3x4xi32>)
  return
}

// CHECK-LABEL: func @zero_points
func.func @zero_points(%a: memref<2x2xi32>, %zero: i32) {
  // CHECK:      %0 = arith.subi %in, %in_1
  // CHECK-NEXT: %1 = arith.subi %in_0, %in_2
  // CHECK-NEXT: arith.muli %0, %1
  linalg.quantized_matmul ins(%a, %a, %zero, %zero : memref<2x2xi32>, memref<2x2xi32>, i32, i32) outs(%a : memref<2x2xi32>)
  return
}

// CHECK-LABEL: func @payload_follows_the_element_type
func.func @payload_follows_the_element_type(%b: memref<2x2xi1>, %f: memref<2x2xf32>, %c: memref<2x2xcomplex<f32>>) {
  // CHECK:      arith.andi
  // CHECK-NEXT: arith.ori
  linalg.matmul ins(%b, %b : memref<2x2xi1>, memref<2x2xi1>) outs(%b : memref<2x2xi1>)
  // CHECK:      arith.uitofp %in : i1 to f32
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%b : memref<2x2xi1>) outs(%f : memref<2x2xf32>)
  // CHECK:      complex.div
  linalg.div ins(%c, %c : memref<2x2xcomplex<f32>>, memref<2x2xcomplex<f32>>) outs(%c : memref<2x2xcomplex<f32>>)
  // CHECK:      arith.maximumf
  linalg.max ins(%f, %f : memref<2x2xf32>, memref<2x2xf32>) outs(%f : memref<2x2xf32>)
  return
}

// CHECK-LABEL: func @transpose
func.func @transpose(%a: memref<2x3x4xf32>, %b: memref<3x4x2xf32>) {
  // CHECK-NEXT: [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>]
  linalg.transpose ins(%a : memref<2x3x4xf32>) outs(%b : memref<3x4x2xf32>) permutation = [1, 2, 0]
  return
}
