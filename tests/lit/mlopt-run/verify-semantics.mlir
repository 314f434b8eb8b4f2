// RUN: mlopt %s --verify-semantics --max-steps=5000 --verify-diagnostics \
// RUN:   --one-shot-bufferize='bufferize-function-boundaries' --drop-equivalent-buffer-results | FileCheck %s

// CHECK-LABEL: func @dynamic(%{{.*}}: memref<?x?xf32
func.func @dynamic(%t: tensor<?x?xf32>, %i: index, %x: f32) -> (tensor<?x?xf32>, f32) {
  %u = tensor.insert %x into %t[%i, %i] : tensor<?x?xf32>
  %old = tensor.extract %t[%i, %i] : tensor<?x?xf32>
  return %u, %old : tensor<?x?xf32>, f32
}

// CHECK-LABEL: func private @result_is_dropped
// CHECK: return{{$}}
func.func private @result_is_dropped(%t: tensor<4xf32>) -> tensor<4xf32> {
  %w = arith.constant dense_resource<no_blob> : tensor<4xf32>
  %r = linalg.add ins(%t, %w : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func private @elsewhere()

// expected-warning @below {{@calls_out was not checked: it cannot be run before the passes}}
func.func @calls_out() {
  // expected-note @below {{cannot call the external function @elsewhere}}
  call @elsewhere() : () -> ()
  return
}

// expected-warning @below {{@faulty was not checked: it faults before the passes}}
func.func @faulty(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  // expected-note @below {{division by zero}}
  %q = arith.divsi %x, %zero : i32
  return %q : i32
}

// expected-warning @below {{@not_a_number was not fully checked: result 0 is all NaN}}
func.func @not_a_number(%x: f32) -> f32 {
  %zero = arith.subf %x, %x : f32
  %q = arith.divf %zero, %zero : f32
  return %q : f32
}

// expected-warning @below {{@blank was not fully checked: result 0 has undefined elements}}
func.func @blank() -> tensor<2xf32> {
  %t = tensor.empty() : tensor<2xf32>
  return %t : tensor<2xf32>
}

// expected-warning @below {{@endless was not checked: it cannot be run before the passes}}
func.func @endless() {
  cf.br ^again
^again:
  // expected-note @below {{still running after 5000 steps}}
  cf.br ^again
}
