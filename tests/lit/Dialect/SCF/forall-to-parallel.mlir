// RUN: mlopt %s --split-input-file --verify-diagnostics --scf-forall-to-parallel | FileCheck %s

// CHECK: scf.parallel (%[[I:.*]], %[[J:.*]]) = (%c0, %c0_0) to (%arg1, %c8) step (%c1, %c1_1)
// CHECK-NEXT: memref.store %[[I]], %arg0[%[[I]], %[[J]]]
// CHECK: } {mapping = [#gpu.block<y>, #gpu.block<x>]}
func.func @on_buffers(%m: memref<?x8xindex>, %n: index) {
  scf.forall (%i, %j) in (%n, 8) {
    memref.store %i, %m[%i, %j] : memref<?x8xindex>
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  return
}

// -----

func.func @on_tensors(%t: tensor<4xi8>) -> tensor<4xi8> {
  // expected-error @below {{has shared outputs, which 'scf.parallel' cannot carry}}
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xi8> {
    scf.forall.in_parallel {}
  }
  return %0 : tensor<4xi8>
}
