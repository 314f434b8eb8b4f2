// A fill, a splat or an empty tensor is made again for each op that needs it.
// RUN: mlopt %s --choose-destinations --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

!t = tensor<4xf32>

// CHECK-LABEL: func @each_user_gets_its_own(
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty() {{.*}} loc("first")
// CHECK-NEXT:    %[[FILLED:.*]] = linalg.fill {{.*}} outs(%[[EMPTY]] {{.*}} loc("first")
// CHECK-NEXT:    tensor.extract %[[FILLED]]
// CHECK-NEXT:    tensor.empty() {{.*}} loc("second")
// CHECK-NEXT:    %[[FILLED:.*]] = linalg.fill
// CHECK-NEXT:    tensor.insert %{{.*}} into %[[FILLED]]
func.func @each_user_gets_its_own(%x: f32, %i: index) -> !t {
  %e = tensor.empty() : !t
  %filled = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  %y = tensor.extract %filled[%i] : !t loc("first")
  %r = tensor.insert %y into %filled[%i] : !t loc("second")
  return %r : !t
}

// CHECK-LABEL: func @loop_shares_what_it_only_reads(
// CHECK-NEXT:    %[[SHARED:.*]] = tensor.splat
// CHECK-NEXT:    tensor.dim %[[SHARED]]
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      tensor.extract %[[SHARED]]
// CHECK-NEXT:      %[[OWN:.*]] = tensor.splat
// CHECK-NEXT:      tensor.insert %{{.*}} into %[[OWN]]
// CHECK-NEXT:      %[[INIT:.*]] = tensor.splat
// CHECK-NEXT:      scf.for {{.*}} = %[[INIT]])
func.func @loop_shares_what_it_only_reads(%x: f32, %n: index) {
  %splat = tensor.splat %x : !t
  %size = tensor.dim %splat, %n : !t
  scf.for %i = %n to %size step %n {
    %y = tensor.extract %splat[%i] : !t
    %r = tensor.insert %y into %splat[%i] : !t
    %last = scf.for %j = %n to %n step %n iter_args(%state = %splat) -> !t {
      scf.yield %state : !t
    }
  }
  return
}

// CHECK-LABEL: func @constant_becomes_a_fill_only_where_it_is_written(
// CHECK-NEXT:    %[[SPLAT:.*]] = arith.constant dense<2.0
// CHECK-NEXT:    tensor.extract %[[SPLAT]]
// CHECK-NEXT:    arith.constant 2.0{{.*}} : f32 loc("write")
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.fill
func.func @constant_becomes_a_fill_only_where_it_is_written(%i: index) -> !t {
  %twos = arith.constant dense<2.0> : !t
  %y = tensor.extract %twos[%i] : !t
  %r = tensor.insert %y into %twos[%i] : !t loc("write")
  return %r : !t
}

// CHECK-LABEL: func @these_stay(
// CHECK-NEXT:    arith.constant dense<[
// CHECK-NEXT:    arith.constant dense<(
// CHECK-NEXT:    linalg.fill
// CHECK-COUNT-4: tensor.insert
// CHECK-NEXT:    return
func.func @these_stay(%t: !t, %x: f32, %z: complex<f32>, %i: index) {
  %mixed = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !t
  %complex = arith.constant dense<(1.0, 2.0)> : tensor<4xcomplex<f32>>
  %in_argument = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
  %a = tensor.insert %x into %mixed[%i] : !t
  %b = tensor.insert %z into %complex[%i] : tensor<4xcomplex<f32>>
  %c = tensor.insert %x into %in_argument[%i] : !t
  %d = tensor.insert %x into %in_argument[%i] : !t
  return
}
