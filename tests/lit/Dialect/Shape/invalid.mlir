// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @wrong_rank() {
  // expected-error @+1 {{inferred type(s) 'tensor<1xindex>' are incompatible}}
  %0 = shape.const_shape [6] : tensor<4xindex>
  return
}

// -----

func.func @loses_error(%s: !shape.shape) {
  // expected-error @+1 {{the result must be of type `size`}}
  %0 = shape.rank %s : !shape.shape -> index
  return
}

// -----

func.func @one_shape(%s: !shape.shape) {
  // expected-error @+1 {{required at least 2 input shapes}}
  %0 = shape.cstr_broadcastable %s : !shape.shape
  return
}

// -----

func.func @no_witness() {
  // expected-error @+1 {{no operands specified}}
  %0 = "shape.assuming_all"() : () -> !shape.witness
  return
}
