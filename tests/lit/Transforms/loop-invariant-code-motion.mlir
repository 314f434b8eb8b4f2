// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @as_far_as_possible(
// CHECK-NEXT: %0 = arith.muli %arg1, %arg1 : index
// CHECK-NEXT: scf.for %arg2 = %arg1 to %arg0 step %arg1 {
// CHECK-NEXT: %1 = arith.addi %0, %arg2 : index
// CHECK-NEXT: scf.for %arg3 = %arg1 to %arg0 step %arg1 {
// CHECK-NEXT: %2 = arith.addi %1, %arg3 : index
// CHECK-NEXT: "t.use"(%2) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @as_far_as_possible(%n: index, %x: index) {
  scf.for %i = %x to %n step %x {
    scf.for %j = %x to %n step %x {
      %a = arith.muli %x, %x : index
      %b = arith.addi %a, %i : index
      %c = arith.addi %b, %j : index
      "t.use"(%c) : (index) -> ()
    }
  }
  return
}

// -----

// CHECK-LABEL: @traps_and_reads_stay(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %0 = arith.divui %arg1, %c3 : index
// CHECK-NEXT: scf.for %arg3 = %arg1 to %arg0 step %arg1 {
// CHECK-NEXT: %1 = arith.divui %arg1, %arg0 : index
// CHECK-NEXT: %2 = memref.load %arg2[] : memref<index>
// CHECK-NEXT: "t.use"(%1, %0, %2) : (index, index, index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @traps_and_reads_stay(%n: index, %x: index, %m: memref<index>) {
  %three = arith.constant 3 : index
  scf.for %i = %x to %n step %x {
    %a = arith.divui %x, %n : index
    %b = arith.divui %x, %three : index
    %c = memref.load %m[] : memref<index>
    "t.use"(%a, %b, %c) : (index, index, index) -> ()
  }
  return
}
