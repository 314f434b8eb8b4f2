// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{requires one shape for its operands and its result}}
  %r = stablehlo.add %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2xi32>) {
  // expected-error @below {{takes float or complex elements, but got 'i32'}}
  %r = stablehlo.sine %a : tensor<2xi32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{expected comparison_direction to be one of: EQ, NE}}
  %r = stablehlo.compare LESS, %a, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{dimension 0 and its target must have one size, but have 2 and 3}}
  %r = stablehlo.broadcast_in_dim %a, dims = [1] : (tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{permutation repeats a dimension: [0, 0]}}
  %r = stablehlo.transpose %a, dims = [0, 0] : (tensor<2x3xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{cannot take the range 2:5:1 of 'tensor<4xf32>'}}
  %r = stablehlo.slice %a [2:5] : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @below {{expects its result to be 'tensor<8xf32>', but got 'tensor<5xf32>'}}
  %r = stablehlo.pad %a, %z, low = [1], high = [0], interior = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{dimension 1 of lhs and dimension 0 of rhs must have one size}}
  %r = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<1x4x2xf32>) {
  // expected-error @below {{expected each of the dimensions b, f, 0 once}}
  %r = stablehlo.convolution(%a, %a) dim_numbers = [b, 1, f]x[o, 0, i]->[b, 0, f], window = {} : (tensor<1x4x2xf32>, tensor<1x4x2xf32>) -> tensor<1x1x1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @below {{can only apply a commutative binary op}}
  %r = stablehlo.reduce(%a init: %z) applies stablehlo.subtract across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %i: tensor<1xi32>) {
  // expected-error @below {{cannot take slices of size 5 in dimension 0}}
  %r = "stablehlo.gather"(%a, %i) <{dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0]>, slice_sizes = array<i64: 5>}> : (tensor<4xf32>, tensor<1xi32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<i32>) {
  // expected-error @below {{expects the results of its condition to be 'tensor<i1>', but got 'tensor<i32>'}}
  %r = stablehlo.while(%x = %a) : tensor<i32> cond { stablehlo.return %x : tensor<i32> } do { stablehlo.return %x : tensor<i32> }
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{cannot take 5 elements from each row}}
  %v, %i = chlo.top_k(%a, k = 5) : tensor<4xf32> -> (tensor<5xf32>, tensor<5xi32>)
  return
}
