// RUN: mlopt %s --allow-unregistered-dialect --loop-invariant-subset-hoisting | FileCheck %s

!whole = tensor<8xf32>
!part = tensor<4xf32>

// CHECK-LABEL: func @two_halves_in_a_nest(
// CHECK-COUNT-2: tensor.extract_slice %arg0
// CHECK-NEXT: %[[LOOP:.*]]:3 = scf.for
// CHECK-NEXT: affine.for
// CHECK-NOT: tensor.{{.*}}_slice
// CHECK: scf.yield
// CHECK-NEXT: }
// CHECK-NEXT: tensor.insert_slice %[[LOOP]]#2 into %[[LOOP]]#0
// CHECK-NEXT: tensor.insert_slice %[[LOOP]]#1
func.func @two_halves_in_a_nest(%t: !whole, %n: index) -> !whole {
  %two = arith.constant 2 : index
  %four = arith.addi %two, %two : index
  %0 = scf.for %i = %two to %n step %two iter_args(%outer = %t) -> !whole {
    %1 = affine.for %j = 0 to %n iter_args(%a = %outer) -> !whole {
      %low = tensor.extract_slice %a[0] [4] [1] : !whole to !part
      %high = tensor.extract_slice %a[%four] [4] [1] : !whole to !part
      %b = tensor.insert_slice %high into %a[0] [4] [1] : !part into !whole
      %c = tensor.insert_slice %low into %b[4] [4] [1] : !part into !whole
      affine.yield %c : !whole
    }
    scf.yield %1 : !whole
  }
  return %0 : !whole
}

// The slice may be out of bounds just when the loop does not run.
// CHECK-LABEL: func @no_trip_no_extraction(
// CHECK-NEXT: %[[RUNS:.*]] = arith.cmpi slt, %arg1, %arg2
// CHECK-NEXT: scf.if %[[RUNS]]
// CHECK-NEXT: tensor.extract_slice
// CHECK-NEXT: scf.for
// CHECK: tensor.insert_slice
// CHECK: else
// CHECK-NEXT: scf.yield %arg0
func.func @no_trip_no_extraction(%t: !whole, %from: index, %to: index) -> !whole {
  %0 = scf.for %i = %from to %to step %to iter_args(%a = %t) -> !whole {
    %old = tensor.extract_slice %a[%from] [4] [1] : !whole to !part
    %new = "some.update"(%old) : (!part) -> !part
    %b = tensor.insert_slice %new into %a[%from] [4] [1] : !part into !whole
    scf.yield %b : !whole
  }
  return %0 : !whole
}

// CHECK-LABEL: func @stays_in_the_loop(
// CHECK-NEXT: %0:4 = scf.for
func.func @stays_in_the_loop(%t: !whole, %x: !part, %n: index, %pad: f32) -> (!whole, !whole, !whole, !whole) {
  %0:4 = scf.for %i = %n to %n step %n iter_args(%a = %t, %b = %t, %c = %t, %d = %t) -> (!whole, !whole, !whole, !whole) {
    // The extraction sees this trip's insertion.
    %a1 = tensor.insert_slice %x into %a[0] [4] [1] : !part into !whole
    %a2 = tensor.extract_slice %a1[0] [4] [1] : !whole to !part
    // Another slice overlaps.
    %b1 = tensor.extract_slice %b[0] [4] [1] : !whole to !part
    %b2 = tensor.extract_slice %b[3] [4] [1] : !whole to !part
    %b3 = tensor.insert_slice %b2 into %b[0] [4] [1] : !part into !whole
    // The slice moves.
    %c1 = tensor.extract_slice %c[%i] [4] [1] : !whole to !part
    %c2 = tensor.insert_slice %x into %c[%i] [4] [1] : !part into !whole
    // Lanes out of bounds read the padding on each trip.
    %d1 = vector.transfer_read %d[%n], %pad : !whole, vector<4xf32>
    %d2 = "some.update"(%d1) : (vector<4xf32>) -> vector<4xf32>
    %d3 = vector.transfer_write %d2, %d[%n] : vector<4xf32>, !whole
    scf.yield %a1, %b3, %c2, %d3 : !whole, !whole, !whole, !whole
  }
  return %0#0, %0#1, %0#2, %0#3 : !whole, !whole, !whole, !whole
}

// CHECK-LABEL: func @vector_of_a_slice(
// CHECK: %[[TILE:.*]] = tensor.extract_slice
// CHECK-NEXT: vector.transfer_read %[[TILE]]
// CHECK-NEXT: %[[LOOP:.*]]:3 = scf.for
// CHECK: %[[WRITTEN:.*]] = vector.transfer_write %[[LOOP]]#2, %[[LOOP]]#1
// CHECK-NEXT: tensor.insert_slice %[[WRITTEN]] into %[[LOOP]]#0
func.func @vector_of_a_slice(%t: !whole, %n: index, %pad: f32) -> !whole {
  %zero = arith.constant 0 : index
  %0 = scf.for %i = %zero to %n step %n iter_args(%a = %t) -> !whole {
    %tile = tensor.extract_slice %a[2] [4] [1] : !whole to !part
    %old = vector.transfer_read %tile[%zero], %pad : !part, vector<4xf32>
    %new = arith.mulf %old, %old : vector<4xf32>
    %written = vector.transfer_write %new, %tile[%zero] : vector<4xf32>, !part
    %b = tensor.insert_slice %written into %a[2] [4] [1] : !part into !whole
    scf.yield %b : !whole
  }
  return %0 : !whole
}
