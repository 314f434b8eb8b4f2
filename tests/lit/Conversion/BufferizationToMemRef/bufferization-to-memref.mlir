// RUN: mlopt %s --split-input-file --verify-diagnostics --convert-bufferization-to-memref | FileCheck %s

// CHECK-LABEL: func @ranked
// CHECK: %[[SIZE:.*]] = memref.dim %arg0
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc(%[[SIZE]]) : memref<?xi32>
// CHECK-NEXT: %[[CAST:.*]] = memref.cast %[[NEW]]
// CHECK-NEXT: memref.copy %arg0, %[[CAST]]
// CHECK-NEXT: return %[[CAST]]
!strided = memref<?xi32, strided<[?], offset: ?>>
func.func @ranked(%m: !strided) -> !strided {
  %0 = bufferization.clone %m : !strided to !strided
  return %0 : !strided
}

// CHECK-LABEL: func @unranked
// CHECK: %[[COUNT:.*]] = scf.for
// CHECK: %[[FLAT:.*]] = memref.alloc(%[[COUNT]]) : memref<?xi32>
// CHECK-NEXT: %[[SHAPED:.*]] = memref.reshape %[[FLAT]]
// CHECK-NEXT: memref.copy %arg0, %[[SHAPED]]
func.func @unranked(%m: memref<*xi32>) -> memref<*xi32> {
  %0 = bufferization.clone %m : memref<*xi32> to memref<*xi32>
  return %0 : memref<*xi32>
}

// -----

func.func @fixed_offset(%m: memref<4xi32, strided<[1], offset: 2>>) {
  // expected-error @+1 {{failed to legalize operation 'bufferization.clone'}}
  %0 = bufferization.clone %m : memref<4xi32, strided<[1], offset: 2>> to memref<4xi32, strided<[1], offset: 2>>
  return
}
