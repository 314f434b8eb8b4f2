// RUN: mlopt %s --convert-linalg-to-affine-loops | FileCheck %s

// CHECK-LABEL: func @convolution(
// CHECK: affine.for %[[I:.*]] = 0 to %dim
// CHECK-NEXT: affine.for %[[K:.*]] = 0 to 3
// CHECK-NEXT: %[[AT:.*]] = affine.apply #map(%[[I]], %[[K]])
// CHECK-NEXT: affine.load %arg0[%[[AT]]]
// CHECK: affine.store %{{.*}}, %arg2[%[[I]]]
func.func @convolution(%in: memref<?xf32>, %kernel: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%in, %kernel : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}

// CHECK-LABEL: func @size_is_not_affine(
// CHECK: scf.for %[[N:.*]] =
// CHECK: scf.for %{{.*}} = %c0 to %[[N]]
// CHECK-NEXT: memref.store
func.func @size_is_not_affine(%n: index, %x: f32) {
  scf.for %size = %n to %n step %n {
    %m = memref.alloca(%size) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  }
  return
}
