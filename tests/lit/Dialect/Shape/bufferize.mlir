// RUN: mlopt %s --shape-bufferize --verify-semantics | FileCheck %s

// CHECK:      %[[M:.*]] = bufferization.to_buffer %arg1
// CHECK-NEXT: %[[R:.*]] = shape.assuming %arg0 -> (memref<3xi8>) {
// CHECK-NEXT:   shape.assuming_yield %[[M]] : memref<3xi8>
// CHECK:      bufferization.to_tensor %[[R]]
func.func @assuming(%witness: !shape.witness, %t: tensor<3xi8>) -> tensor<3xi8> {
  %r = shape.assuming %witness -> tensor<3xi8> {
    shape.assuming_yield %t : tensor<3xi8>
  }
  return %r : tensor<3xi8>
}
