// RUN: mlopt %s --scf-bufferize --verify-semantics | FileCheck %s

!t = tensor<2xi8>

// CHECK-LABEL: func @swap_in_a_loop(
// CHECK-NOT:     memref.copy
// CHECK:         scf.for {{.*}} iter_args(%[[A:.*]] = %{{[0-9]+}}, %[[B:.*]] = %{{[0-9]+}}) -> (memref<2xi8>, memref<2xi8>)
// CHECK-NEXT:      scf.yield %[[B]], %[[A]]
func.func @swap_in_a_loop(%a: !t, %b: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%left = %a, %right = %b) -> (!t, !t) {
    scf.yield %right, %left : !t, !t
  }
  return %r#0 : !t
}

// CHECK-LABEL: func @choice(
// CHECK:         %[[R:.*]] = scf.if %arg2 -> (memref<2xi8>)
// CHECK:         bufferization.to_tensor %[[R]]
func.func @choice(%a: !t, %b: !t, %c: i1) -> !t {
  %r = scf.if %c -> !t {
    scf.yield %a : !t
  } else {
    scf.yield %b : !t
  }
  return %r : !t
}
