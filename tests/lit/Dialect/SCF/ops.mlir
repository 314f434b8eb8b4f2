// RUN: mlopt %s --verify-roundtrip | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK-LABEL: func @for_loops
func.func @for_loops(%n: index, %k: i16, %x: f64) {
  // CHECK-NEXT: scf.for %arg3 = %arg0 to %arg0 step %arg0 {
  // CHECK-NEXT: } {unroll = 2 : i64}
  scf.for %i = %n to %n step %n { scf.yield } {unroll = 2}
  // CHECK-NEXT: scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (f64) : i16 {
  // CHECK-NEXT:   scf.yield %arg4 : f64
  %0 = scf.for unsigned %i = %k to %k step %k iter_args(%a = %x) -> f64 : i16 { scf.yield %a : f64 }
  return
}

// CHECK-LABEL: func @branches
func.func @branches(%p: i1, %n: index) {
  // CHECK-NEXT: scf.if %arg0 {
  // CHECK-NEXT: } else {
  // CHECK-NEXT: }
  scf.if %p {} else {}
  // CHECK-NEXT: scf.if %arg0 -> (index) {
  %0 = scf.if %p -> index { scf.yield %n : index } else { scf.yield %n : index }
  // CHECK:      scf.index_switch %arg1
  // CHECK-NEXT: case -4 {
  // CHECK-NEXT:   scf.yield
  // CHECK-NEXT: }
  // CHECK-NEXT: default {
  // CHECK-NEXT: }
  scf.index_switch %n case -4 {} default {}
  // CHECK-NEXT: scf.execute_region -> i1 no_inline {
  // CHECK-NEXT:   cf.br ^bb1
  %1 = scf.execute_region -> (i1) no_inline {
    cf.br ^end
  ^end:
    scf.yield %p : i1
  }
  return
}

// CHECK-LABEL: func @while_changes_types
func.func @while_changes_types(%p: i1, %x: f16) {
  // CHECK-NEXT: scf.while (%arg2 = %arg0) : (i1) -> f16 {
  // CHECK-NEXT:   scf.condition(%arg2) %arg1 : f16
  // CHECK-NEXT: } do {
  // CHECK-NEXT: ^bb0(%arg2: f16):
  // CHECK-NEXT:   scf.yield %arg0 : i1
  // CHECK-NEXT: } attributes {hot}
  %0 = scf.while (%go = %p) : (i1) -> (f16) { scf.condition(%go) %x : f16 } do {
  ^body(%y: f16):
    scf.yield %p : i1
  } attributes {hot}
  return
}

// CHECK-LABEL: func @parallel_loops
func.func @parallel_loops(%n: index) {
  // CHECK-NEXT: scf.parallel (%arg1, %arg2) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
  // CHECK-NEXT:   scf.reduce
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {}
  // CHECK:      step (%arg0) init (%arg0) -> index {
  // CHECK-NEXT:   scf.reduce(%arg1 : index) {
  // CHECK-NEXT:   ^bb0(%arg2: index, %arg3: index):
  // CHECK-NEXT:     scf.reduce.return %arg3 : index
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> (index) {
    scf.reduce(%i : index) {
    ^combine(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  return
}

// CHECK-LABEL: func @forall_loops
func.func @forall_loops(%n: index, %t: tensor<6xi8>, %part: tensor<2xi8>) {
  // CHECK-NEXT: scf.forall (%arg3, %arg4) in (%arg0, 5) {
  // CHECK-NEXT: }
  scf.forall (%i, %j) = (0, 0) to (%n, 5) step (1, 1) {}
  // CHECK-NEXT: scf.forall (%arg3) = (0) to (6) step (2) shared_outs(%arg4 = %arg1) -> (tensor<6xi8>) {
  // CHECK-NEXT:   scf.forall.in_parallel {
  // CHECK-NEXT:     tensor.parallel_insert_slice %arg2 into %arg4[%arg3] [2] [1]
  %0 = scf.forall (%i) = (0) to (6) step (2) shared_outs(%o = %t) -> tensor<6xi8> {
    scf.forall.in_parallel { tensor.parallel_insert_slice %part into %o[%i] [2] [1] : tensor<2xi8> into tensor<6xi8> }
  }
  return
}
