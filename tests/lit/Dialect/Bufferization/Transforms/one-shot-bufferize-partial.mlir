// RUN: mlopt %s --allow-unregistered-dialect --one-shot-bufferize=allow-unknown-ops | FileCheck %s
// RUN: mlopt %s --allow-unregistered-dialect --one-shot-bufferize="dialect-filter=linalg,bufferization allow-unknown-ops unknown-type-conversion=identity-layout-map" | FileCheck %s --check-prefix=FILTER

// Nothing is known of the memory behind an unknown op's result, so it is not written.
// CHECK:      %[[T:.*]] = "sensor.read"()
// CHECK-NEXT: %[[M:.*]] = bufferization.to_buffer %[[T]] : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT: memref.copy %[[M]], %[[NEW]]
// CHECK-NEXT: memref.store %arg0, %[[NEW]]
// CHECK-NEXT: %[[BACK:.*]] = bufferization.to_tensor %[[NEW]]
// CHECK-NEXT: "sensor.write"(%[[BACK]])
// FILTER: tensor.insert
func.func @between_unknown_ops(%x: f32, %i: index) {
  %t = "sensor.read"() : () -> tensor<4xf32>
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  "sensor.write"(%new) : (tensor<4xf32>) -> ()
  return
}
