// RUN: mlopt %s --split-input-file --verify-diagnostics --pin-results | FileCheck %s

!t = tensor<4xf32>

func.func private @only_declared(tensor<*xf32> {tf.aliasing_output = 0 : i32}) -> tensor<*xf32>

// CHECK-LABEL: func @already_there(
// CHECK-NEXT:    return %arg0, %arg1, %arg2
func.func @already_there(%a: !t {tf.aliasing_output = 0 : i32}, %b: !t, %m: memref<f32> {tf.aliasing_output = 2 : i32}) -> (!t, !t, memref<f32>) {
  return %a, %b, %m : !t, !t, memref<f32>
}

// Each cast is a place to save a tensor that one of the writes would destroy.
// CHECK-LABEL: func @one_moves(
// CHECK-NEXT:    %[[NEW:.*]] = tensor.cast %arg2
// CHECK-NEXT:    %[[OLD:.*]] = tensor.cast %arg1
// CHECK-NEXT:    %[[IN_B:.*]] = bufferization.materialize_in_destination %[[NEW]] in %arg1
// CHECK-NEXT:    return %arg0, %[[IN_B]], %[[OLD]], %arg3
func.func @one_moves(%a: !t {tf.aliasing_output = 0 : i32}, %b: !t {tf.aliasing_output = 1 : i32}, %c: !t, %x: f32) -> (!t, !t, !t, f32) {
  return %a, %c, %b, %x : !t, !t, !t, f32
}

// CHECK-LABEL: func @argument_is_forwarded(
// CHECK:           %[[YIELDED:.*]] = tensor.cast %arg0
// CHECK-NEXT:      scf.yield %[[YIELDED]]
// CHECK:         %[[PASSED:.*]] = tensor.cast %arg0
// CHECK-NEXT:    cf.br ^bb1(%[[PASSED]] :
// CHECK:         arith.negf %arg0
func.func @argument_is_forwarded(%a: !t {tf.aliasing_output = 0 : i32}) -> !t {
  %same = scf.execute_region -> !t {
    scf.yield %a : !t
  }
  cf.br ^next(%a : !t)
^next(%passed: !t):
  %r = arith.negf %a : !t
  return %r : !t
}

// -----

// expected-error @+1 {{cannot pin result 0 of @unranked to argument 1: 'tensor<*xf32>' is not a ranked tensor}}
func.func @unranked(%x: f32, %a: tensor<*xf32> {tf.aliasing_output = 0 : i32}) -> tensor<*xf32> {
  return %a : tensor<*xf32>
}

// -----

// expected-error @+1 {{their types are 'tensor<?xf32>' and 'tensor<4xf32>'}}
func.func @two_types(%a: tensor<4xf32> {tf.aliasing_output = 0 : i32}, %b: tensor<?xf32>) -> tensor<?xf32> {
  return %b : tensor<?xf32>
}

// -----

// expected-error @+1 {{the argument is marked as not writable}}
func.func @read_only(%a: tensor<4xf32> {tf.aliasing_output = 0 : i32, bufferization.writable = false}) -> tensor<4xf32> {
  return %a : tensor<4xf32>
}
