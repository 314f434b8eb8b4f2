// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{integer constant out of range for attribute}}
"t.op"() {a = 300 : i8} : () -> ()

// -----

// expected-note @below {{add a trailing dot}}
// expected-error @below {{unexpected decimal integer literal}}
"t.op"() {a = 2 : f16} : () -> ()

// -----

// expected-error @below {{expected ',' or ']'}}
"t.op"() {a = [3, 4} : () -> ()

// -----

// expected-error @below {{duplicate key 'k'}}
"t.op"() {a = {k, k}} : () -> ()

// -----

// expected-error @below {{expected element literal of primitive type}}
"t.op"() {a = dense<[1, oops]> : tensor<2xi8>} : () -> ()

// -----

// expected-error @below {{inferred shape of elements literal ([2]) does not match type ([3])}}
"t.op"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @below {{expected string containing hex digits}}
"t.op"() {a = dense<"0x01 02"> : tensor<2xi8>} : () -> ()

// -----

// expected-error @below {{expected string token, got 4}}
"t.op"() {a = dense<[4]> : tensor<1x!t.word>} : () -> ()

// -----

// expected-error @below {{sparse index #0 is not contained within the value shape, with index=[2, 9]}}
"t.op"() {a = sparse<[[2, 9]], [1]> : tensor<3x3xi8>} : () -> ()

// -----

// expected-error @below {{inferred shape of values literal ([2])}}
"t.op"() {a = sparse<[[2, 1]], [1, 2]> : tensor<3x3xi8>} : () -> ()

// -----

// expected-error @below {{expected 'true' or 'false' values for i1 type}}
"t.op"() {a = array<i1: 1>} : () -> ()

// -----

// expected-error @below {{referenced attribute does not match previous definition: 2 : i64}}
"t.op"() {a = [distinct[1]<2>, distinct[1]<3>]} : () -> ()

// -----

// expected-error @below {{expected 'offset' after comma}}
"t.op"() {a = strided<[4], 2>} : () -> ()

// -----

// expected-error @below {{undefined symbol alias id 'nowhere'}}
"t.op"() {a = #nowhere} : () -> ()

// -----

// expected-error @below {{non-affine expression}}
"t.op"() {a = affine_map<(x, y) -> (x * y)>} : () -> ()

// -----

// expected-error @below {{missing right operand of binary operator}}
"t.op"() {a = affine_map<(x) -> (x +)>} : () -> ()

// -----

// expected-error @below {{expected '== affine-expr' or '>= affine-expr'}}
"t.op"() {a = affine_set<(x) : (x > 1)>} : () -> ()
