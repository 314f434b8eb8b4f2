// RUN: mlopt %s --canonicalize | FileCheck %s

!c = complex<f32>

// CHECK-LABEL: func @complex_zeros
// CHECK-SAME: (%[[Z:.*]]: complex<f32>)
// CHECK-DAG: %[[PLUS:.*]] = arith.constant 0.0
// CHECK-DAG: %[[MINUS:.*]] = arith.constant -0.0
// CHECK: %[[RE:.*]] = arith.addf %{{.*}}, %[[PLUS]] :
// CHECK: %[[IM:.*]] = arith.addf %{{.*}}, %[[PLUS]] :
// CHECK: %[[SUM:.*]] = complex.create %[[RE]], %[[IM]]
// CHECK: %[[KEPT:.*]] = complex.re %[[Z]]
// CHECK: %[[LESS:.*]] = arith.subf %{{.*}}, %[[MINUS]] :
// CHECK: %[[DIFFERENCE:.*]] = complex.create %[[KEPT]], %[[LESS]]
// CHECK: return %[[SUM]], %[[DIFFERENCE]], %[[Z]], %[[Z]], %[[Z]] :
func.func @complex_zeros(%z: !c) -> (!c, !c, !c, !c, !c) {
  %plus = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %minus = complex.constant [-0.0 : f32, -0.0 : f32] : !c
  %mixed = complex.constant [0.0 : f32, -0.0 : f32] : !c
  %0 = complex.add %z, %plus : !c
  %1 = complex.sub %z, %mixed : !c
  %2 = complex.add %z, %minus : !c
  %3 = complex.sub %z, %plus : !c
  %4 = complex.add %z, %mixed fastmath<nsz> : !c
  return %0, %1, %2, %3, %4 : !c, !c, !c, !c, !c
}

// CHECK-LABEL: func @complex_one
// CHECK-SAME: (%[[Z:.*]]: complex<f32>)
// CHECK: %[[ZERO:.*]] = arith.constant 0.0
// CHECK: %[[A:.*]] = complex.re %[[Z]]
// CHECK: %[[B:.*]] = complex.im %[[Z]]
// CHECK: %[[B0:.*]] = arith.mulf %[[B]], %[[ZERO]]
// CHECK: %[[RE:.*]] = arith.subf %[[A]], %[[B0]]
// CHECK: %[[A0:.*]] = arith.mulf %[[A]], %[[ZERO]]
// CHECK: %[[IM:.*]] = arith.addf %[[B]], %[[A0]]
// CHECK: %[[PRODUCT:.*]] = complex.create %[[RE]], %[[IM]]
// CHECK: %[[QUOTIENT:.*]] = complex.div
// CHECK: return %[[PRODUCT]], %[[QUOTIENT]], %[[Z]], %[[Z]] :
func.func @complex_one(%z: !c) -> (!c, !c, !c, !c) {
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %0 = complex.mul %z, %one fastmath<nsz> : !c
  %1 = complex.div %z, %one fastmath<nnan> : !c
  %2 = complex.mul %z, %one fastmath<nnan,nsz> : !c
  %3 = complex.div %z, %one fastmath<fast> : !c
  return %0, %1, %2, %3 : !c, !c, !c, !c
}

// CHECK-LABEL: func @sum_of_one
// CHECK: %[[SUM:.*]] = vector.reduction <add>
// CHECK: %[[ELEMENT:.*]] = vector.extract
// CHECK: return %[[SUM]], %[[ELEMENT]]
func.func @sum_of_one(%v: vector<1xf32>) -> (f32, f32) {
  %0 = vector.reduction <add>, %v : vector<1xf32> into f32
  %1 = vector.reduction <add>, %v fastmath<nsz> : vector<1xf32> into f32
  return %0, %1 : f32, f32
}

#id = affine_map<(i) -> (i)>
#dot = {indexing_maps = [#id, #id, affine_map<(i) -> ()>], iterator_types = ["reduction"]}

// CHECK-LABEL: func @addend_of_a_contraction
// CHECK: %[[STRICT:.*]] = arith.addf
// CHECK: %[[FAST:.*]] = vector.contract {{.*}} %arg0, %arg0, %arg1 :
// CHECK: return %[[STRICT]], %[[FAST]]
func.func @addend_of_a_contraction(%v: vector<2xf32>, %c: f32) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %dot = vector.contract #dot %v, %v, %zero : vector<2xf32>, vector<2xf32> into f32
  %0 = arith.addf %dot, %c : f32
  %1 = arith.addf %dot, %c fastmath<reassoc,nsz> : f32
  return %0, %1 : f32, f32
}

// The wider type has no -0.
// CHECK-LABEL: func @through_a_type_with_fewer_values
// CHECK-NEXT: arith.extf
// CHECK-NEXT: arith.truncf
func.func @through_a_type_with_fewer_values(%x: f6E3M2FN) -> f6E3M2FN {
  %0 = arith.extf %x : f6E3M2FN to f8E4M3FNUZ
  %1 = arith.truncf %0 : f8E4M3FNUZ to f6E3M2FN
  return %1 : f6E3M2FN
}
