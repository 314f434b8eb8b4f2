// RUN: mlopt %s --convert-elementwise-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @result_of_another_type
func.func @result_of_another_type(%a: tensor<2x?xf32>) -> tensor<2x?xi1> {
  // CHECK:      %dim = tensor.dim %arg0, %c1
  // CHECK-NEXT: %0 = tensor.empty(%dim) : tensor<2x?xi1>
  // CHECK-NEXT: linalg.generic {{.*}} outs(%0 : tensor<2x?xi1>)
  // CHECK:      math.isnan %in : f32
  %0 = math.isnan %a : tensor<2x?xf32>
  return %0 : tensor<2x?xi1>
}

// CHECK-LABEL: func @scalar_condition
func.func @scalar_condition(%c: i1, %a: tensor<3xi8>, %b: tensor<3xi8>) -> tensor<3xi8> {
  // CHECK-NEXT: [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, {{.*}} outs(%arg1 : tensor<3xi8>)
  // CHECK:      arith.select %in, %in_0, %in_1 : i8
  %0 = arith.select %c, %a, %b : tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: func @others_stay
// CHECK-NOT: linalg
func.func @others_stay(%u: tensor<*xf32>, %v: vector<4xf32>) -> (tensor<*xf32>, vector<4xf32>) {
  %0 = arith.negf %u : tensor<*xf32>
  %1 = arith.negf %v : vector<4xf32>
  return %0, %1 : tensor<*xf32>, vector<4xf32>
}
