// RUN: not mlopt %s --split-input-file --one-shot-bufferize=bufferize-function-boundaries 2>&1 | FileCheck %s

// CHECK: error: {{.*}}would write to read-only buffer
// CHECK: note: it would write to this tensor, which is read-only
// CHECK-NEXT: %c = arith.constant
func.func @into_a_constant(%t: tensor<2xi32>) -> tensor<2xi32> {
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = bufferization.materialize_in_destination %t in %c : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK: error: {{.*}}Yield operand #0 is not equivalent
// CHECK: note: the value's buffer comes from here
// CHECK-NEXT: %new = bufferization.alloc_tensor
func.func @for_yields_a_new_buffer(%t: tensor<2xi32>, %n: index) -> tensor<2xi32> {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %t) -> tensor<2xi32> {
    %new = bufferization.alloc_tensor() : tensor<2xi32>
    scf.yield %new : tensor<2xi32>
  }
  return %r : tensor<2xi32>
}

// -----

// CHECK: error: {{.*}}Condition arg #0 is not equivalent
func.func @condition_forwards_a_new_buffer(%t: tensor<2xi32>, %c: i1) -> tensor<2xi32> {
  %r = scf.while (%a = %t) : (tensor<2xi32>) -> tensor<2xi32> {
    %new = bufferization.alloc_tensor() : tensor<2xi32>
    scf.condition(%c) %new : tensor<2xi32>
  } do {
  ^bb0(%b: tensor<2xi32>):
    scf.yield %b : tensor<2xi32>
  }
  return %r : tensor<2xi32>
}

// -----

// CHECK: error: {{.*}}Yield operand #0 is not equivalent
func.func @while_yields_a_new_buffer(%t: tensor<2xi32>, %c: i1) -> tensor<2xi32> {
  %r = scf.while (%a = %t) : (tensor<2xi32>) -> tensor<2xi32> {
    scf.condition(%c) %a : tensor<2xi32>
  } do {
  ^bb0(%b: tensor<2xi32>):
    %new = bufferization.alloc_tensor() : tensor<2xi32>
    scf.yield %new : tensor<2xi32>
  }
  return %r : tensor<2xi32>
}

// -----

// CHECK: error: {{.*}}not bufferizable under the given constraints
// CHECK: note: the iterations of a parallel loop would write to one buffer
func.func @all_materialize_in_one_tensor(%source: tensor<2xi32>, %t: tensor<2xi32>) {
  scf.forall (%i) in (2) {
    %r = bufferization.materialize_in_destination %source in %t : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %x = tensor.extract %r[%i] : tensor<2xi32>
  }
  return
}

// -----

// CHECK: error: op was not bufferized
// CHECK: note: run --prepare-bufferization to give the tensors a rank
func.func @bitcast_without_a_rank(%t: tensor<*xi32>) -> tensor<*xf32> {
  %r = tensor.bitcast %t : tensor<*xi32> to tensor<*xf32>
  return %r : tensor<*xf32>
}
