// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @for_over_floats(%x: f32) {
  // expected-error @below {{operand #0 must be signless integer or index, but got 'f32'}}
  scf.for %i = %x to %x step %x : f32 {}
  return
}

// -----

func.func @for_carries_more_than_it_returns(%n: index, %x: f32) {
  // expected-error @below {{mismatch in number of loop-carried values and defined values}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x) -> f32 { scf.yield %a : f32 }
  return
}

// -----

func.func @for_yields_another_type(%n: index, %x: f32) {
  // expected-error @below {{0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'index'}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { scf.yield %i : index }
  return
}

// -----

func.func @for_yields_nothing(%n: index, %x: f32) {
  // expected-error @below {{Region #0: region branch point has 0 operands, but region successor needs 1 inputs}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    // expected-note @below {{region branch point}}
    scf.yield
  }
  return
}

// -----

func.func @for_with_two_blocks(%n: index) {
  // expected-error @below {{expects region #0 to have 0 or 1 blocks}}
  scf.for %i = %n to %n step %n {
    scf.yield
  ^more:
    scf.yield
  }
  return
}

// -----

func.func @if_without_else(%p: i1, %x: f32) {
  // expected-error @below {{must have an else block if defining values}}
  %0 = scf.if %p -> f32 { scf.yield %x : f32 }
  return
}

// -----

func.func @execute_region_without_block() {
  // expected-error @below {{region needs to have at least one block}}
  scf.execute_region {}
  return
}

// -----

func.func @switch_repeats_a_case(%n: index) {
  // expected-error @below {{has duplicate case value: 3}}
  scf.index_switch %n case 3 { scf.yield } case 3 { scf.yield } default { scf.yield }
  return
}

// -----

func.func @switch_case_yields_another_type(%n: index, %x: f32) {
  // expected-error @below {{expected result #0 of each region to be 'f32'}}
  %0 = scf.index_switch %n -> f32
  // expected-note @below {{case region #0 returns 'index' here}}
  case 1 { scf.yield %n : index }
  default { scf.yield %x : f32 }
  return
}

// -----

func.func @while_without_condition() {
  // expected-error @below {{expects the 'before' region to terminate with 'scf.condition'}}
  scf.while : () -> () {
    // expected-note @below {{terminator here}}
    scf.yield
  } do { scf.yield }
  return
}

// -----

func.func @while_forwards_too_much(%p: i1, %x: f32) {
  // expected-error @below {{to parent: region branch point has 1 operands, but region successor needs 0 inputs}}
  scf.while : () -> () {
    // expected-note @below {{region branch point}}
    scf.condition(%p) %x : f32
  } do { scf.yield }
  return
}

// -----

func.func @parallel_steps_backwards(%n: index) {
  %back = arith.constant -2 : index
  // expected-error @below {{constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%back) {}
  return
}

// -----

func.func @parallel_lacks_a_bound(%n: index) {
  // expected-error @below {{expected 2 operands}}
  scf.parallel (%i, %j) = (%n, %n) to (%n) step (%n, %n) {}
  return
}

// -----

func.func @parallel_lacks_a_reduction(%n: index, %x: f32) {
  // expected-error @below {{expects number of results: 1 to be the same as number of reductions: 0}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {}
  return
}

// -----

func.func @reduction_returns_another_type(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      // expected-error @below {{must have type 'f32' (the type of the reduction inputs)}}
      scf.reduce.return %i : index
    }
  }
  return
}

// -----

func.func @forall_inserts_into_its_init(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @below {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %o into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @forall_lacks_a_bound() {
  // expected-error @below {{expected 2 upper bound values, got 1}}
  scf.forall (%i, %j) = (0, 0) to (4) step (1, 1) {}
  return
}

// -----

func.func @forall_maps_too_few_dimensions() {
  // expected-error @below {{mapping attribute size must match op rank}}
  scf.forall (%i, %j) in (2, 2) {} {mapping = [#gpu.block<y>]}
  return
}
