// RUN: mlopt %s --convert-linalg-to-parallel-loops | FileCheck %s

// CHECK: scf.parallel (%[[A:.*]], %[[B:.*]]) = (%c0, %c0) to (%c2, %c3)
// CHECK-NEXT: scf.for %[[K:.*]] = %c0 to %c4
// CHECK-NEXT: scf.parallel (%[[C:.*]]) = (%c0) to (%c5)
// CHECK-NEXT: memref.load %arg0[%[[A]], %[[B]], %[[K]], %[[C]]]
// CHECK: memref.store %{{.*}}, %arg1[%[[A]], %[[B]], %[[C]]]
func.func @reduction_in_the_middle(%in: memref<2x3x4x5xf32>, %out: memref<2x3x5xf32>) {
  linalg.reduce { arith.addf } ins(%in : memref<2x3x4x5xf32>) outs(%out : memref<2x3x5xf32>) dimensions = [2]
  return
}
