// RUN: mlopt %s --promote-buffers-to-stack=max-alloc-size-in-bytes=16 | FileCheck %s

// A number counts by its bits, and any other element by its padded size.
// CHECK-LABEL: func @at_and_over_the_limit
// CHECK-NEXT:    memref.alloca() : memref<128xi1>
// CHECK-NEXT:    memref.alloc() : memref<129xi1>
// CHECK-NEXT:    memref.alloca() : memref<2xcomplex<f32>>
// CHECK-NEXT:    memref.alloc() : memref<3xcomplex<f32>>
func.func @at_and_over_the_limit() {
  %a = memref.alloc() : memref<128xi1>
  %b = memref.alloc() : memref<129xi1>
  %c = memref.alloc() : memref<2xcomplex<f32>>
  %d = memref.alloc() : memref<3xcomplex<f32>>
  return
}
