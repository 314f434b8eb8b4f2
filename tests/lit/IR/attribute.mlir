// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: "t.numbers"
// CHECK-SAME: a = [-1 : i8, 255 : ui8, true, 7, 3 : index]
// CHECK-SAME: b = [1.500000e+00 : f4E2M1FN, 1.000980e-01 : bf16, 0x7FC00000 : f32, 1.250000e-01 : f128]
"t.numbers"() {
  a = [255 : i8, 255 : ui8, 1 : i1, 0x7, 3 : index],
  b = [1.5 : f4E2M1FN, 0.1 : bf16, 0x7FC00000 : f32, 0.125e0 : f128]
} : () -> ()

// CHECK-LABEL: "t.dense"
// CHECK-SAME: a = dense<[258, 3]> : tensor<2xi16>
// CHECK-SAME: b = dense<4> : tensor<3xi8>
// CHECK-SAME: c = dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>
// CHECK-SAME: d = dense<["north", "s\0Auth"]> : tensor<2x!t.word>
// CHECK-SAME: e = dense<"same"> : tensor<2x!t.word>
// CHECK-SAME: f = dense<[true, false]> : tensor<2xui1>
// CHECK-SAME: g = dense<1.000000e+00> : tensor<1000000x1000000xf32>
"t.dense"() {
  a = dense<"0x02010300"> : tensor<2xi16>,
  b = dense<[4, 4, 4]> : tensor<3xi8>,
  c = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>,
  d = dense<["north", "s\nuth"]> : tensor<2x!t.word>,
  e = dense<["same", "same"]> : tensor<2x!t.word>,
  f = dense<[1, 0]> : tensor<2xui1>,
  g = dense<1.0> : tensor<1000000x1000000xf32>
} : () -> ()

// CHECK-LABEL: "t.sparse"
// CHECK-SAME: a = sparse<{{\[\[}}0, 1], [4, 2]], [7, 9]> : tensor<5x3xi16>
// CHECK-SAME: b = sparse<[0, 2], 1.000000e+00> : vector<3xf32>
// CHECK-SAME: c = sparse<> : tensor<8xi1>
"t.sparse"() {
  a = sparse<[[0, 1], [4, 2]], [7, 9]> : tensor<5x3xi16>,
  b = sparse<[0, 2], [1.0, 1.0]> : vector<3xf32>,
  c = sparse<> : tensor<8xi1>
} : () -> ()

// CHECK-LABEL: "t.foreign"
// CHECK-SAME: a = #t.plain<1>, b = #t<"two words">, c = #arith.fastmath<nnan>, d = !t.pair<i32, "!word">
!word = i32
"t.foreign"() {a = #t<plain<1>>, b = #t<"two words">, c = #arith<fastmath<nnan>>, d = !t.pair<!word, "!word">} : () -> ()

// -----

// CHECK: #distinct = distinct[0]<"x">
// CHECK: "t.distinct"() {a = [distinct[1]<>, #distinct, distinct[1]<>, distinct[2]<>]}
"t.distinct"() {a = [distinct[9]<>, distinct[4]<"x">, distinct[9]<>, distinct[5]<>]} : () -> ()

// -----

// The attribute of an argument has an alias only if something else gives it one.
// CHECK: #map = affine_map<(d0) -> (d0 * 3)>
// CHECK-NEXT: module
// CHECK-NEXT: @layouts(%arg0: i1 {t.a = affine_map<(d0) -> (d0 * 2)>, t.b = #map})
func.func @layouts(%a: i1 {t.a = affine_map<(i) -> (2 * i)>, t.b = #later}) {
  "t.use"() {a = #later} : () -> ()
  return
}
#later = affine_map<(i) -> (3 * i)>
