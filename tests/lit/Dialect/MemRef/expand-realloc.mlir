// RUN: mlopt %s --expand-realloc | FileCheck %s --check-prefixes=CHECK,FREES
// RUN: mlopt %s --expand-realloc=emit-deallocs=false | FileCheck %s

// CHECK: %[[GROWS:.*]] = arith.cmpi ult, %c4, %arg1
// CHECK-NEXT: scf.if %[[GROWS]]
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc(%arg1) {alignment = 32 : i64}
// CHECK-NEXT: %[[FRONT:.*]] = memref.subview %[[NEW]][0] [4] [1]
// CHECK-NEXT: memref.copy %arg0, %[[FRONT]]
// FREES-NEXT: memref.dealloc %arg0
// CHECK-NEXT: scf.yield %[[NEW]]
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1]
func.func @resize(%m: memref<4xi32>, %n: index) -> memref<?xi32> {
  %0 = memref.realloc %m(%n) {alignment = 32} : memref<4xi32> to memref<?xi32>
  return %0 : memref<?xi32>
}
