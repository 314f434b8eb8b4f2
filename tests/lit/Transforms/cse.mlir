// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --cse | FileCheck %s

// CHECK-LABEL: @commutative(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT: %1 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %2 = arith.subi %arg1, %arg0 : i32
// CHECK-NEXT: return %0, %0, %1, %2 : i32, i32, i32, i32
func.func @commutative(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %x, %y : i32
  %1 = arith.addi %y, %x : i32
  %2 = arith.subi %x, %y : i32
  %3 = arith.subi %y, %x : i32
  %dead = arith.muli %x, %y : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// -----

// CHECK-LABEL: @reads(
// CHECK-NEXT: %0 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: memref.store %0, %arg0[] : memref<f32>
// CHECK-NEXT: }
// CHECK-NEXT: %1 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: return %0, %0, %1 : f32, f32, f32
func.func @reads(%m: memref<f32>, %c: i1) -> (f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  scf.if %c {
    memref.store %1, %m[] : memref<f32>
  }
  %2 = memref.load %m[] : memref<f32>
  return %0, %1, %2 : f32, f32, f32
}

// -----

// CHECK-LABEL: @dominance(
// CHECK-NEXT: %0 = math.exp %arg0 : f32
// CHECK-NEXT: cf.cond_br %arg1, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %1 = math.sin %arg0 : f32
// CHECK-NEXT: return %0, %1 : f32, f32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %2 = math.sin %arg0 : f32
// CHECK-NEXT: return %0, %2 : f32, f32
func.func @dominance(%x: f32, %c: i1) -> (f32, f32) {
  %0 = math.exp %x : f32
  cf.cond_br %c, ^a, ^b
^a:
  %1 = math.exp %x : f32
  %2 = math.sin %x : f32
  return %1, %2 : f32, f32
^b:
  %3 = math.sin %x : f32
  return %0, %3 : f32, f32
}

// -----

// CHECK-LABEL: @regions(
// CHECK-NEXT: %0 = scf.if %arg1 -> (f32) {
// CHECK-NEXT: %1 = math.exp %arg0 : f32
// CHECK-NEXT: scf.yield %1 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0, %0 : f32, f32
func.func @regions(%x: f32, %c: i1) -> (f32, f32) {
  %0 = scf.if %c -> f32 {
    %e = math.exp %x : f32
    scf.yield %e : f32
  } else {
    scf.yield %x : f32
  }
  %1 = scf.if %c -> f32 {
    %e = math.exp %x : f32
    scf.yield %e : f32
  } else {
    scf.yield %x : f32
  }
  return %0, %1 : f32, f32
}
