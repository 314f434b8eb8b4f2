// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{expected non-function type}}
func.func private @f(f31)

// -----

// expected-error @below {{expected '>' in tensor type}}
func.func private @f(tensor<2xf32)

// -----

// expected-error @below {{expected 'x' in dimension list}}
func.func private @f(tensor<2f32>)

// -----

// expected-error @below {{invalid tensor element type}}
func.func private @f(tensor<2xnone>)

// -----

// expected-error @below {{expected '>' in tensor type}}
func.func private @f(tensor<2xf32, strided<[1]>>)

// -----

// expected-error @below {{unsupported memory space}}
func.func private @f(memref<2xf32, 1.5>)

// -----

// expected-error @below {{number of strides to match the rank}}
func.func private @f(memref<2xf32, strided<[1, 1]>>)

// -----

// expected-error @below {{must have positive constant sizes}}
func.func private @f(vector<0xf32>)

// -----

// expected-error @below {{invalid element type for complex}}
func.func private @f(complex<index>)

// -----

// expected-error @below {{expected '->' in function type}}
func.func private @f((i1))
