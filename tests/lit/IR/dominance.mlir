// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// The body of an unknown op may be a graph, where order means nothing.
"test.graph"() ({
  "test.use"(%late) : (i32) -> ()
  %late = "test.define"() : () -> i32
  %own = "test.cycle"(%own) : (i32) -> i32
}) : () -> ()

// -----

func.func @used_in_a_region_before_it_is_defined(%c: i1) {
  scf.if %c {
    // expected-error @below {{operand #0 does not dominate this use}}
    vector.print %late : i32
  }
  // expected-note @below {{operand defined here}}
  %late = arith.constant 1 : i32
  return
}

// -----

func.func @used_inside_its_own_op(%c: i1) {
  // expected-note @below {{operand defined here}}
  %own = scf.execute_region -> i32 {
    // expected-error @below {{operand #0 does not dominate this use}}
    scf.yield %own : i32
  }
  return
}
