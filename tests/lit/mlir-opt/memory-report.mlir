// RUN: mlopt %s --plan-memory --memory-report 2> %t | mlopt | FileCheck %s --check-prefix=IR
// RUN: FileCheck %s < %t

// IR: func.func @"[bold]net"

// CHECK:      Memory of @[bold]net
// CHECK:      allocations {{.*}} 76 B + 32 * max(arg0, 0) B {{.*}} 2 ops
// CHECK-NEXT: copied {{.*}} 12 B {{.*}} 1 copy
// CHECK-NEXT: peak {{.*}} 24 B + 32 * max(arg0, 0) B {{.*}} memref.copy at
// CHECK:      arena {{.*}} 76 B {{.*}} 2 buffers
// CHECK-NEXT: gap {{.*}} 52 B {{.*}} the arena is 3.167x its buffers' peak of 24 B
// CHECK:      Live at the peak
// CHECK:      heap {{.*}} 32 * max(arg0, 0) B {{.*}} memref<?x8xf32> {{.*}}:18:11
// CHECK-NEXT:   from net.py:4
// CHECK-DAG:  arena +0 {{.*}} 12 B {{.*}} memref<3xf32>
// CHECK-DAG:  arena +64 {{.*}} 12 B {{.*}} memref<3xf32>
func.func @"[bold]net"(%n: index) -> memref<?x8xf32> {
  %rows = memref.alloc(%n) : memref<?x8xf32> loc("net.py":4:0)
  %a = memref.alloc() : memref<3xf32>
  %b = memref.alloc() : memref<3xf32>
  memref.copy %a, %b : memref<3xf32> to memref<3xf32>
  return %rows : memref<?x8xf32>
}
