// RUN: mlopt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map" | FileCheck %s --check-prefix=DYNAMIC
// RUN: mlopt %s --one-shot-bufferize=bufferize-function-boundaries --drop-equivalent-buffer-results | FileCheck %s --check-prefix=DROP

!t = tensor<4xf32>

// CHECK: func private @unknown(memref<4xf32, strided<[?], offset: ?>>)
func.func private @unknown(!t)
func.func private @reader(!t {bufferization.access = "read"})

// CHECK-LABEL: func @external_calls(
// CHECK-NEXT:    call @reader(%arg0)
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    memref.copy %arg0, %[[NEW]]
// CHECK-NEXT:    %[[CAST:.*]] = memref.cast %[[NEW]]
// CHECK-NEXT:    call @unknown(%[[CAST]])
func.func @external_calls(%t: !t) -> !t {
  call @reader(%t) : (!t) -> ()
  call @unknown(%t) : (!t) -> ()
  return %t : !t
}

// CHECK: func @makes(%arg0: f32) -> memref<4xf32> {
// DYNAMIC: func @makes(%arg0: f32) -> memref<4xf32, strided<[?], offset: ?>> {
func.func @makes(%x: f32) -> !t {
  %t = tensor.splat %x : !t
  return %t : !t
}

// DROP: func private @updates(%arg0: memref<4xf32, strided<[?], offset: ?>>, %arg1: f32) {
func.func private @updates(%t: !t, %x: f32) -> !t {
  %r = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
  return %r : !t
}

// DROP-LABEL: func @passes_on(
// DROP-NEXT:    call @updates(%arg0, %arg1)
// DROP-NEXT:    return %arg0
func.func @passes_on(%t: !t, %x: f32) -> !t {
  %r = call @updates(%t, %x) : (!t, f32) -> !t
  return %r : !t
}
