// RUN: mlopt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --one-shot-bufferize="bufferize-function-boundaries strict-boundaries"
// RUN: not mlopt %s --split-input-file --allow-unregistered-dialect --one-shot-bufferize=bufferize-function-boundaries > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: grep -c -e error: %t | grep -x 4

// CHECK: error: Yield operand #0 is not equivalent
// CHECK: note:
// CHECK: allow-return-allocs-from-loops
func.func @loop_yields_a_copy(%t: tensor<4xf32>, %x: f32, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%so_far = %t) -> tensor<4xf32> {
    %new = tensor.insert %x into %so_far[%i] : tensor<4xf32>
    %old = tensor.extract %so_far[%i] : tensor<4xf32>
    vector.print %old : f32
    // expected-error @+1 {{Yield operand #0 is not equivalent to the corresponding iter bbArg}}
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// CHECK: error: {{.*}} to_tensor ops without `restrict`
func.func @no_restrict(%m: memref<f32>) -> f32 {
  // expected-error @+1 {{to_tensor ops without `restrict` are not supported by One-Shot Analysis}}
  %t = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  %x = tensor.extract %t[] : tensor<f32>
  return %x : f32
}

// -----

// CHECK: error: op was not bufferized
func.func @unknown_op(%t: tensor<f32>) {
  // expected-error @+1 {{op was not bufferized}}
  "sensor.write"(%t) : (tensor<f32>) -> ()
  return
}

// -----

// CHECK: error: {{.*}}cannot avoid RaW conflict
func.func @destination_is_read_later(%source: tensor<4xf32>, %dest: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // expected-error @+1 {{cannot avoid RaW conflict}}
  %r = bufferization.materialize_in_destination %source in %dest : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r, %dest : tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @only_strict_refuses_to_buffer(%t: tensor<f32>) -> f32 {
  // expected-error @+1 {{to_memref ops are not supported by One-Shot Analysis}}
  %m = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %x = memref.load %m[] : memref<f32>
  return %x : f32
}

// -----

// expected-error @+2 {{failed to bufferize op}}
// expected-error @+1 {{cannot bufferize bodiless function that returns a tensor}}
func.func private @only_strict_refuses_a_declaration() -> tensor<f32>
