// Plain numbers at the start of a list are read in one step, and mean what they do anywhere else in it.
// RUN: mlopt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: dense<[1, -2, 3, 4, -5, 6]> : tensor<6xi8>
module attributes {test.mixed = dense<[1, -2,3, 0x4, - 5, 6]> : tensor<6xi8>} {}

// -----

// CHECK: dense<[1.000000e+00, -2.500000e-03, 1.000000e+02]> : tensor<3xf32>
module attributes {test.floats = dense<[1., -2.5e-3, 1.0E+2]> : tensor<3xf32>} {}

// -----

// expected-error @+1 {{expected element literal of primitive type}}
module attributes {test.last_comma = dense<[1, 2,]> : tensor<2xi8>} {}

// -----

module attributes {test.large = dense<[1,
  // expected-error @+1 {{integer constant out of range for type}}
  300, 2]> : tensor<3xi8>} {}
