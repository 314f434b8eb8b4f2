// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 2

// The count shows that there is no allocation or copy beyond those below.

// CHECK: memref.global "private" constant @__constant_3xi32 : memref<3xi32> = dense<[4, 5, 6]> {alignment = 64 : i64}

// CHECK-LABEL: func @write_to_a_constant(
// CHECK-NEXT:    %[[TABLE:.*]] = memref.get_global @__constant_3xi32
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    memref.copy %[[TABLE]], %[[NEW]]
// CHECK-NEXT:    memref.store %arg0, %[[NEW]]
func.func @write_to_a_constant(%x: i32, %i: index) -> tensor<3xi32> {
  %table = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
  %r = tensor.insert %x into %table[%i] : tensor<3xi32>
  return %r : tensor<3xi32>
}

// Equal constants share a global.
// CHECK-LABEL: func @select(
// CHECK-NEXT:    %[[TABLE:.*]] = memref.get_global @__constant_3xi32 :
// CHECK-NEXT:    arith.select %arg1, %arg0, %[[TABLE]] : memref<3xi32>
func.func @select(%t: tensor<3xi32>, %c: i1) -> tensor<3xi32> {
  %table = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
  %r = arith.select %c, %t, %table : tensor<3xi32>
  return %r : tensor<3xi32>
}
