// RUN: mlopt %s --scf-forall-to-for | FileCheck %s

// CHECK-LABEL: func @on_buffers(
// CHECK: scf.for %[[I:.*]] = %c0 to %arg1 step %c1
// CHECK-NEXT: scf.for %[[J:.*]] = %c2 to %c8 step %c3
// CHECK-NEXT: memref.store %[[I]], %arg0[%[[J]]]
func.func @on_buffers(%m: memref<8xindex>, %n: index) {
  scf.forall (%i, %j) = (0, 2) to (%n, 8) step (1, 3) {
    memref.store %i, %m[%j] : memref<8xindex>
  }
  return
}

// Each iteration sees the first element as it was before the loop.
// CHECK-LABEL: func @shared_output(
// CHECK: %[[RESULT:.*]] = scf.for %[[I:.*]] = {{.*}} iter_args(%[[CARRIED:.*]] = %arg0)
// CHECK-NEXT: tensor.extract_slice %[[CARRIED]][%[[I]]]
// CHECK-NEXT: tensor.extract_slice %arg0[0]
// CHECK: %[[NEW:.*]] = tensor.insert_slice %{{.*}} into %[[CARRIED]][%[[I]]]
// CHECK-NEXT: scf.yield %[[NEW]]
// CHECK: return %[[RESULT]]
func.func @shared_output(%t: tensor<4xi8>) -> tensor<4xi8> {
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xi8> {
    %own = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %first = tensor.extract_slice %out[0] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %sum = arith.addi %own, %first : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%i] [1] [1] : tensor<1xi8> into tensor<4xi8>
    }
  }
  return %0 : tensor<4xi8>
}
