// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @index_depth(%t: tensor<4xf32>, %at: tensor<2x2xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{expects its indices to have the shape [2, 1], but got [2, 2]}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%u, %at : tensor<2xf32>, tensor<2x2xi64>) outs(%t : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @dimension(%t: tensor<4xi1>) {
  // expected-error @+1 {{has dimension 1, which is out of range for rank 1}}
  %r = tm_tensor.sort dimension(1) outs(%t : tensor<4xi1>) {
  ^bb0(%a: i1, %b: i1):
    tm_tensor.yield %a : i1
  } -> tensor<4xi1>
  return
}

// -----

func.func @comparator(%t: tensor<4xf32>) {
  // expected-error @+1 {{expects its region to end in a 'tm_tensor.yield' of one 'i1'}}
  %r = tm_tensor.sort dimension(0) outs(%t : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @no_accumulator(%t: tensor<4xf32>) {
  // expected-error @+1 {{expects 2 outputs}}
  %r = tm_tensor.scan dimension(0) inclusive(true) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @depth(%q: tensor<1x2x4xf32>, %k: tensor<1x2x3xf32>) {
  // expected-error @+1 {{expects its key to have the shape [1, 2, 4], but got [1, 2, 3]}}
  %r = tm_tensor.attention ins(%q, %k, %q : tensor<1x2x4xf32>, tensor<1x2x3xf32>, tensor<1x2x4xf32>) outs(%q : tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
  return
}
