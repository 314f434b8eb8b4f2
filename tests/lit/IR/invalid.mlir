// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{expected ')' to end operand list}}
  %a = "t.op"( : () -> i1

// -----

// expected-error @below {{operation defines 1 results but was provided 2 to bind}}
%a, %b = "t.op"() : () -> i1

// -----

// expected-error @below {{use of undeclared SSA value name}}
"t.op"(%ghost) : (i1) -> ()

// -----

// expected-error @below {{operation location alias was never defined}}
"t.op"() : () -> () loc(#ghost)

// -----

// expected-error @below {{expected 'at' in callsite location}}
"t.op"() : () -> () loc(callsite("a" "b"))

// -----

// expected-error @below {{expected '=' in type alias definition}}
!word i32

// -----

// expected-error @below {{expected ':' and type for SSA operand}}
func.func @f() { ^next(%a): return }

// -----

// expected-error @below {{'sym_visibility' is an inferred attribute}}
func.func private @f() attributes {sym_visibility = "nested"}

// -----

// expected-error @below {{expects region #0 to have 0 or 1 blocks}}
"builtin.module"() ({ ^a: ^b: }) : () -> ()

// -----

// expected-error @below {{non-power-of-2 value: 3}}
{-# dialect_resources: { builtin: { w: "0x0300000001" } } #-}

// -----

// expected-error @below {{expected hex string blob for key 'w'}}
{-# dialect_resources: { builtin: { w: "0x04000000XY" } } #-}

// -----

func.func @inner_value_used_outside() {
  // expected-error @below {{operand #0 does not dominate this use}}
  "t.use"(%late) : (i1) -> ()
  "t.scope"() ({
    // expected-note @below {{operand defined here (op in a child region)}}
    %late = "t.def"() : () -> i1
  }) : () -> ()
  return
}

// -----

func.func @own_result() {
  // expected-error @+3 {{operand #0 does not dominate this use}}
  // expected-note @below {{operand defined here (op in a parent region)}}
  %r = scf.execute_region -> i1 {
    scf.yield %r : i1
  }
  return
}

// -----

%outer = "t.def"() : () -> i1
// expected-note @below {{required by region isolation constraints}}
func.func @isolated() {
  // expected-error @below {{using value defined outside the region}}
  "t.use"(%outer) : (i1) -> ()
  return
}
