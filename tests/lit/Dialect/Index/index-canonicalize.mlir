// RUN: mlopt %s --split-input-file --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @both_widths(
// CHECK-NEXT: %idx253 = index.constant 253
// CHECK-NEXT: %idx4294967298 = index.constant 4294967298
// CHECK-NEXT: %idx2 = index.constant 2
// CHECK-NEXT: %idx8589934596 = index.constant 8589934596
// CHECK-NEXT: %0 = index.divu %idx4294967298, %idx2
// CHECK-NEXT: %1 = index.cmp eq(%idx4294967298, %idx2)
// CHECK-NEXT: return %idx8589934596, %0, %1, %idx253 : index, index, i1, index
func.func @both_widths() -> (index, index, i1, index) {
  %big = index.constant 4294967298
  %two = index.constant 2
  %0 = index.mul %big, %two
  %1 = index.divu %big, %two
  %2 = index.cmp eq(%big, %two)
  %m = arith.constant -3 : i8
  %3 = index.castu %m : i8 to index
  return %0, %1, %2, %3 : index, index, i1, index
}

// -----

// CHECK-LABEL: @ranges_and_regrouping(
// CHECK-NEXT: %idx4 = index.constant 4
// CHECK-NEXT: %true = index.bool.constant true
// CHECK-NEXT: %idx2 = index.constant 2
// CHECK-NEXT: %0 = index.maxs %arg0, %idx2
// CHECK-NEXT: %1 = index.cmp sgt(%0, %idx2)
// CHECK-NEXT: %2 = index.add %arg0, %idx4
// CHECK-NEXT: return %true, %1, %2 : i1, i1, index
func.func @ranges_and_regrouping(%x: index) -> (i1, i1, index) {
  %two = index.constant 2
  %z = index.constant 0
  %m = index.maxs %x, %two
  %0 = index.cmp sgt(%m, %z)
  %1 = index.cmp sgt(%m, %two)
  %s = index.add %two, %x
  %2 = index.add %s, %two
  return %0, %1, %2 : i1, i1, index
}

// -----

// 1 - 2 is above zero when read as unsigned.
// CHECK-LABEL: @difference(
// CHECK-NEXT: %idx0 = index.constant 0
// CHECK-NEXT: %0 = index.sub %arg0, %arg1
// CHECK-NEXT: %1 = index.cmp ne(%arg0, %arg1)
// CHECK-NEXT: %2 = index.cmp ugt(%0, %idx0)
// CHECK-NEXT: return %1, %2 : i1, i1
func.func @difference(%x: index, %y: index) -> (i1, i1) {
  %z = index.constant 0
  %d = index.sub %x, %y
  %0 = index.cmp ne(%d, %z)
  %1 = index.cmp ugt(%d, %z)
  return %0, %1 : i1, i1
}
