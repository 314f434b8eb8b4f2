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
