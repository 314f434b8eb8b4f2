// RUN: mlopt %s --promote-buffers-to-stack | FileCheck %s --check-prefixes=CHECK,ROOMY
// RUN: mlopt %s --pass-pipeline='builtin.module(func.func(promote-buffers-to-stack))' | FileCheck %s --check-prefixes=CHECK,ROOMY
// RUN: mlopt %s --promote-buffers-to-stack="max-alloc-size-in-bytes=15 max-rank-of-allocated-memref=0" | FileCheck %s --check-prefixes=CHECK,TIGHT

// CHECK-LABEL: func @by_size
// ROOMY: memref.alloca() {alignment = 16 : i64} : memref<4xi32>
// TIGHT: memref.alloc() {alignment = 16 : i64} : memref<4xi32>
// ROOMY: memref.alloca(%{{.*}}) : memref<?xi32>
// TIGHT: memref.alloc(%{{.*}}) : memref<?xi32>
// CHECK: memref.alloc() : memref<129xindex>
// CHECK: memref.alloc() : memref<4294967296x4294967296xi8>
func.func @by_size(%unranked: memref<*xi32>) {
  %rank = memref.rank %unranked : memref<*xi32>
  %0 = memref.alloc() {alignment = 16} : memref<4xi32>
  %1 = memref.alloc(%rank) : memref<?xi32>
  %2 = memref.alloc() : memref<129xindex>
  %3 = memref.alloc() : memref<4294967296x4294967296xi8>
  return
}

func.func private @consume(%m: memref<4xi32>) {
  memref.dealloc %m : memref<4xi32>
  return
}

// CHECK-LABEL: func @escapes
// CHECK-NOT: memref.alloca(
func.func @escapes(%c: i1, %a: memref<4xi32>, %slot: memref<memref<4xi32>>) -> memref<4xi32> {
  %stored = memref.alloc() : memref<4xi32>
  memref.store %stored, %slot[] : memref<memref<4xi32>>
  %consumed = memref.alloc() : memref<4xi32>
  call @consume(%consumed) : (memref<4xi32>) -> ()
  %freed = memref.alloc() : memref<4xi32>
  %alias = memref.cast %freed : memref<4xi32> to memref<?xi32>
  memref.dealloc %alias : memref<?xi32>
  %scoped = memref.alloca_scope -> memref<4xi32> {
    %inner = memref.alloc() : memref<4xi32>
    memref.alloca_scope.return %inner : memref<4xi32>
  }
  %returned = memref.alloc() : memref<4xi32>
  %either = arith.select %c, %a, %returned : memref<4xi32>
  return %either : memref<4xi32>
}
