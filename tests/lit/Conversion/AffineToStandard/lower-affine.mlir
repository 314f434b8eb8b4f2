// RUN: mlopt %s --split-input-file --verify-diagnostics --lower-affine | FileCheck %s

// CHECK-LABEL: func @loop(
// CHECK: %[[FROM:.*]] = arith.maxsi
// CHECK: scf.for %[[I:.*]] = %[[FROM]] to %arg1 step %c2
// CHECK: %[[INSIDE:.*]] = arith.cmpi sge
// CHECK-NEXT: scf.if %[[INSIDE]]
// CHECK: %[[AT:.*]] = arith.muli %[[I]], %c3 overflow<nsw>
// CHECK-NEXT: memref.load %arg0[%[[AT]]]
// CHECK-NEXT: memref.store {{.*}}, %arg0[%[[I]]]
// CHECK-NEXT: vector.load %arg0[%[[I]]]
// CHECK-NEXT: memref.prefetch %arg0[%[[I]]], read, locality<1>, data
func.func @loop(%m: memref<?xf32>, %n: index) {
  affine.for %i = max affine_map<()[n] -> (0, n - 8)>()[%n] to %n step 2 {
    affine.if affine_set<(i) : (i - 4 >= 0)>(%i) {
      %0 = affine.load %m[%i * 3] : memref<?xf32>
      affine.store %0, %m[%i] : memref<?xf32>
      %1 = affine.vector_load %m[%i] : memref<?xf32>, vector<2xf32>
      affine.prefetch %m[%i], read, locality<1>, data : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: func @reduction(
// CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK-NEXT: scf.parallel {{.*}} init (%[[LEAST]])
// CHECK: scf.reduce(
// CHECK: arith.maximumf
func.func @reduction(%m: memref<4xf32>) -> f32 {
  %0 = affine.parallel (%i) = (0) to (4) reduce ("maximumf") -> f32 {
    %1 = affine.load %m[%i] : memref<4xf32>
    affine.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: func @digits(
// CHECK: %[[ROW:.*]] = arith.floordivsi %arg0, %c5
// CHECK: %[[COLUMN:.*]] = arith.select
// CHECK: %[[START:.*]] = arith.muli %[[COLUMN]], %arg1 overflow<nsw>
// CHECK-NEXT: arith.addi %[[START]], %[[ROW]] overflow<nsw>
func.func @digits(%x: index, %rows: index) -> index {
  %0:2 = affine.delinearize_index %x into (5) : index, index
  %1 = affine.linearize_index [%0#1, %0#0] by (%rows) : index
  return %1 : index
}

// -----

func.func @negative_modulus(%x: index) -> index {
  // expected-error @below {{modulo by non-positive value is not supported}}
  %0 = affine.apply affine_map<(x) -> (x mod -2)>(%x)
  return %0 : index
}

// -----

func.func @no_such_reduction(%x: f32) -> f32 {
  // expected-error @below {{Reduction operation type not supported}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("assign") -> f32 {
    affine.yield %x : f32
  }
  return %0 : f32
}
