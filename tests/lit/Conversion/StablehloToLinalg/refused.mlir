// RUN: mlopt %s --bufferize-pipeline --split-input-file --verify-diagnostics

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.collective_permute' op has no meaning on one device}}
  %r = "stablehlo.collective_permute"(%a) <{source_target_pairs = dense<0> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: !stablehlo.token) {
  // expected-error @below {{'stablehlo.infeed' op has no meaning on one device}}
  %r:2 = "stablehlo.infeed"(%t) : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.custom_call' op calls @lapack_sgetrf_ffi, whose code is not in the module}}
  %r = stablehlo.custom_call @lapack_sgetrf_ffi(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{does not have the operands, results and attributes that @shape_assertion takes}}
  stablehlo.custom_call @shape_assertion(%a) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<?xf32, #stablehlo.bounds<4>>) {
  // expected-error @below {{'stablehlo.negate' op cannot be lowered for}}
  %r = stablehlo.negate %a : tensor<?xf32, #stablehlo.bounds<4>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{'chlo.ragged_dot' op is unknown}}
  %r = "chlo.ragged_dot"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return
}
