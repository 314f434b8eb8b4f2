// RUN: mlopt %s --choose-destinations | FileCheck %s

// The init is the start of the sum, so the argument that the result is bound for cannot take its place.
// CHECK-LABEL: func @init_is_read(
// CHECK:         %[[START:.*]] = tensor.insert %arg3 into %arg2
// CHECK:         linalg.matvec {{.*}} outs(%[[START]] :
func.func @init_is_read(%out: tensor<2xi32> {tf.aliasing_output = 0 : i32}, %m: tensor<2x2xi32>, %v: tensor<2xi32>,
    %x: i32, %i: index) -> tensor<2xi32> {
  %start = tensor.insert %x into %v[%i] : tensor<2xi32>
  %r = linalg.matvec ins(%m, %v : tensor<2x2xi32>, tensor<2xi32>) outs(%start : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
