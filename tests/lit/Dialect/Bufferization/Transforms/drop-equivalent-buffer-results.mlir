// RUN: mlopt %s --drop-equivalent-buffer-results=modify-public-functions | FileCheck %s

!m = memref<4xi32>

// A public function loses only buffers, and the results that stay keep their attributes.
// CHECK-LABEL: func @public(
// CHECK-SAME:    -> (i32 {test.second}) {
// CHECK-NEXT:    return %arg1 : i32
func.func @public(%m: !m, %x: i32) -> (!m {test.first}, i32 {test.second}) {
  return %m, %x : !m, i32
}

// CHECK-LABEL: func private @addressed(
// CHECK-SAME:    -> memref<4xi32> {
func.func private @addressed(%m: !m) -> !m {
  return %m : !m
}

// CHECK-LABEL: func @caller(
// CHECK:         %[[X:.*]] = call @public(%arg0, %arg1)
// CHECK-NEXT:    memref.store %[[X]], %arg0
func.func @caller(%m: !m, %x: i32, %i: index) -> ((!m) -> !m) {
  %f = func.constant @addressed : (!m) -> !m
  %same, %y = call @public(%m, %x) : (!m, i32) -> (!m, i32)
  memref.store %y, %same[%i] : !m
  return %f : (!m) -> !m
}

// CHECK-LABEL: func private @only_through_casts(
// CHECK-SAME:    -> (memref<2xi32, strided<[1]>>, memref<4xi32>, memref<4xi32>) {
func.func private @only_through_casts(%a: !m, %b: !m, %c: i1) -> (memref<?xi32>, memref<2xi32, strided<[1]>>, !m, !m) {
  %cast = memref.cast %b : !m to memref<?xi32>
  %part = memref.subview %a[0] [2] [1] : !m to memref<2xi32, strided<[1]>>
  cf.cond_br %c, ^first(%b : !m), ^second
^first(%passed: !m):
  return %cast, %part, %a, %passed : memref<?xi32>, memref<2xi32, strided<[1]>>, !m, !m
^second:
  return %cast, %part, %b, %a : memref<?xi32>, memref<2xi32, strided<[1]>>, !m, !m
}

// CHECK-LABEL: func @casts_the_operand(
// CHECK-NEXT:    %[[R:.*]]:3 = call @only_through_casts({{.*}} {res_attrs = [{}, {test.third}, {}]}
// CHECK-NEXT:    %[[CAST:.*]] = memref.cast %arg1
// CHECK-NEXT:    memref.copy %[[CAST]], %[[R]]#1
func.func @casts_the_operand(%a: !m, %b: !m, %c: i1) {
  %r:4 = call @only_through_casts(%a, %b, %c) {res_attrs = [{test.first}, {}, {test.third}, {}]}
      : (!m, !m, i1) -> (memref<?xi32>, memref<2xi32, strided<[1]>>, !m, !m)
  memref.copy %r#0, %r#2 : memref<?xi32> to !m
  return
}
