// RUN: mlopt %s --finalizing-bufferize --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func @there_and_back(
// CHECK-NEXT:    return %arg0
func.func @there_and_back(%m: memref<3xi8>) -> memref<3xi8> {
  %t = bufferization.to_tensor %m : memref<3xi8> to tensor<3xi8>
  %back = bufferization.to_buffer %t : tensor<3xi8> to memref<3xi8>
  return %back : memref<3xi8>
}

// CHECK-LABEL: func @layout_may_not_fit(
// CHECK-NEXT:    %[[DENSE:.*]] = memref.alloc() : memref<3xi8>
// CHECK-NEXT:    memref.copy %arg0, %[[DENSE]]
func.func @layout_may_not_fit(%m: memref<3xi8, strided<[?]>>) -> memref<3xi8> {
  %t = bufferization.to_tensor %m : memref<3xi8, strided<[?]>> to tensor<3xi8>
  %back = bufferization.to_buffer %t : tensor<3xi8> to memref<3xi8>
  return %back : memref<3xi8>
}

// -----

func.func @tensor_is_left() -> memref<3xi8> {
  // expected-error @+1 {{failed to legalize operation 'sensor.read'}}
  %t = "sensor.read"() : () -> tensor<3xi8>
  %m = bufferization.to_buffer %t : tensor<3xi8> to memref<3xi8>
  return %m : memref<3xi8>
}
