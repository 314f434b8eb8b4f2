// RUN: mlopt %s --buffer-deallocation-simplification | FileCheck %s

// CHECK-LABEL: func @retained_itself
// CHECK-NEXT: return %arg1
func.func @retained_itself(%m: memref<4xi32>, %c: i1) -> i1 {
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  %0 = bufferization.dealloc (%m : memref<4xi32>) if (%c) retain (%view : memref<?xi32>)
  return %0 : i1
}

// Two arguments may be one buffer. An allocation is neither of them.
// CHECK-LABEL: func @splits
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: bufferization.dealloc (%[[NEW]] : memref<4xi32>) if (%arg3){{$}}
// CHECK-NEXT: %[[OWNED:.*]] = bufferization.dealloc (%arg0, %arg1 : {{.*}}) if (%arg3, %arg3) retain (%arg2 : memref<4xi32>)
// CHECK-NEXT: return %[[OWNED]]
func.func @splits(%a: memref<4xi32>, %b: memref<4xi32>, %kept: memref<4xi32>, %c: i1) -> i1 {
  %new = memref.alloc() : memref<4xi32>
  memref.copy %a, %new : memref<4xi32> to memref<4xi32>
  %0 = bufferization.dealloc (%a, %new, %b : memref<4xi32>, memref<4xi32>, memref<4xi32>) if (%c, %c, %c) retain (%kept : memref<4xi32>)
  return %0 : i1
}
