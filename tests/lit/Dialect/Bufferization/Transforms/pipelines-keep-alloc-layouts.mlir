// Upstream's lowering cannot allocate a strided layout, so no pipeline may fold this cast into its allocation.
// RUN: mlopt %s --buffer-deallocation-pipeline | FileCheck %s
// RUN: mlopt %s --bufferize-pipeline | FileCheck %s

!rows = memref<2x3xi8, strided<[3, 1]>>
func.func private @use(!rows)

// CHECK: memref.alloc() : memref<2x3xi8>
// CHECK: memref.cast
func.func @cast_of_an_allocation() {
  %0 = memref.alloc() : memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  call @use(%1) : (!rows) -> ()
  return
}
