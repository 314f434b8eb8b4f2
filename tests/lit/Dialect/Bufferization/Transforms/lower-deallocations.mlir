// RUN: mlopt %s --bufferization-lower-deallocations --run=main | FileCheck %s
// RUN: mlopt %s --bufferization-lower-deallocations | FileCheck %s --check-prefix=IR
// RUN: not mlopt %s --pass-pipeline="builtin.module(func.func(bufferization-lower-deallocations))" 2>&1 | FileCheck %s --check-prefix=NESTED

// IR-NOT: bufferization.dealloc
// IR: call @dealloc_helper(
// IR: func private @dealloc_helper(
// NESTED: library function required for generic lowering
func.func @main() {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  %c = memref.alloc() : memref<4xi32>
  // Frees %a once, and finds that %b is owned and %c is not.
  %0:2 = bufferization.dealloc (%a, %b, %a : memref<4xi32>, memref<4xi32>, memref<4xi32>) if (%true, %true, %true) retain (%b, %c : memref<4xi32>, memref<4xi32>)
  // CHECK: 1
  // CHECK-NEXT: 0
  vector.print %0#0 : i1
  vector.print %0#1 : i1
  %1 = bufferization.dealloc (%b : memref<4xi32>) if (%0#0) retain (%c : memref<4xi32>)
  // CHECK-NEXT: 0
  vector.print %1 : i1
  bufferization.dealloc (%c : memref<4xi32>) if (%true)
  return
}
