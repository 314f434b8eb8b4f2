// RUN: mlopt %s --canonicalize=test-convergence | FileCheck %s

func.func private @use(index)
func.func private @make() -> index

// CHECK-LABEL: func @for_keeps_only_what_changes
// CHECK-NEXT:    %0 = scf.for %arg3 = %arg0 to %arg1 step %arg0 iter_args(%arg4 = %arg0) -> (index) {
// CHECK-NEXT:      %1 = arith.muli %arg4, %arg2
// CHECK:         return %0, %0, %arg2
func.func @for_keeps_only_what_changes(%a: index, %b: index, %k: index) -> (index, index, index) {
  %r:5 = scf.for %i = %a to %b step %a iter_args(%x = %a, %twin = %a, %p = %k, %q = %k, %dead = %b)
      -> (index, index, index, index, index) {
    %next = arith.muli %twin, %q : index
    scf.yield %next, %next, %q, %p, %i : index, index, index, index, index
  }
  return %r#0, %r#1, %r#2 : index, index, index
}

// CHECK-LABEL: func @trip_counts_follow_signedness
// CHECK:         scf.for unsigned
// CHECK-NOT:     scf.for
func.func @trip_counts_follow_signedness() {
  %one = arith.constant 1 : i8
  %high = arith.constant 200 : i8
  scf.for unsigned %i = %one to %high step %one : i8 { vector.print %i : i8 }
  scf.for %i = %one to %high step %one : i8 { vector.print %i : i8 }
  return
}

// CHECK-LABEL: func @one_trip_needs_a_sum_that_cannot_wrap
// CHECK:         call @use(%arg0)
// CHECK:         scf.for
func.func @one_trip_needs_a_sum_that_cannot_wrap(%n: index) {
  %c2 = arith.constant 2 : index
  %safe = arith.addi %n, %c2 overflow<nsw> : index
  scf.for %i = %n to %safe step %c2 { func.call @use(%i) : (index) -> () }
  %wraps = arith.addi %n, %c2 : index
  scf.for %i = %n to %wraps step %c2 { func.call @use(%i) : (index) -> () }
  return
}

// CHECK-LABEL: func @for_takes_the_type_before_a_cast
// CHECK:         iter_args(%arg4 = %arg0) -> (tensor<5xi8>)
// CHECK:         tensor.cast %0 : tensor<5xi8> to tensor<?xi8>
func.func @for_takes_the_type_before_a_cast(%t: tensor<5xi8>, %n: index, %x: i8) -> tensor<?xi8> {
  %vague = tensor.cast %t : tensor<5xi8> to tensor<?xi8>
  %c1 = arith.constant 1 : index
  %s = scf.for %i = %c1 to %n step %c1 iter_args(%a = %vague) -> tensor<?xi8> {
    %b = tensor.insert %x into %a[%i] : tensor<?xi8>
    scf.yield %b : tensor<?xi8>
  }
  return %s : tensor<?xi8>
}

// CHECK-LABEL: func @ifs_on_opposite_conditions_merge
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      call @use(%arg1)
// CHECK-NEXT:    } else {
// CHECK-NEXT:      %0 = func.call @make()
// CHECK-NEXT:      call @use(%0)
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @ifs_on_opposite_conditions_merge(%p: i1, %n: index) {
  %true = arith.constant true
  %not = arith.xori %p, %true : i1
  %v = scf.if %p -> index {
    func.call @use(%n) : (index) -> ()
    scf.yield %n : index
  } else {
    %made = func.call @make() : () -> index
    scf.yield %made : index
  }
  scf.if %not { func.call @use(%v) : (index) -> () }
  return
}

// CHECK-LABEL: func @nested_ifs_merge
// CHECK-NEXT:    %0 = arith.andi %arg0, %arg1
// CHECK-NEXT:    %1 = arith.select %arg0, %arg2, %arg3
// CHECK-NEXT:    %2 = scf.if %0 -> (index) {
// CHECK:         return %2, %1
func.func @nested_ifs_merge(%p: i1, %q: i1, %a: index, %b: index) -> (index, index) {
  %r:2 = scf.if %p -> (index, index) {
    %inner = scf.if %q -> index {
      %made = func.call @make() : () -> index
      scf.yield %made : index
    } else {
      scf.yield %b : index
    }
    scf.yield %inner, %a : index, index
  } else {
    scf.yield %b, %b : index, index
  }
  return %r#0, %r#1 : index, index
}

// CHECK-LABEL: func @a_branch_knows_its_condition
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      call @use(%arg1)
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @a_branch_knows_its_condition(%p: i1, %a: index, %b: index) {
  scf.if %p {
    %pick = arith.select %p, %a, %b : index
    func.call @use(%pick) : (index) -> ()
  } else {
    scf.if %p { func.call @use(%b) : (index) -> () }
  }
  return
}

// CHECK-LABEL: func @regions_that_must_run_are_inlined
// CHECK-NEXT:    cf.cond_br %arg0
// CHECK:         call @use(%arg2)
// CHECK-NOT:     scf.
func.func @regions_that_must_run_are_inlined(%p: i1, %a: index, %b: index) -> index {
  %c7 = arith.constant 7 : index
  %pick = scf.index_switch %c7 -> index case 6 { scf.yield %a : index } default { scf.yield %b : index }
  %r = scf.execute_region -> index {
    cf.cond_br %p, ^noisy, ^quiet
  ^noisy:
    func.call @use(%pick) : (index) -> ()
    scf.yield %a : index
  ^quiet:
    scf.yield %b : index
  }
  return %r : index
}

// CHECK-LABEL: func @while_body_knows_its_test
// CHECK:         scf.condition(%{{.*}}) %arg2, %arg3
// CHECK:         vector.print %false
// CHECK:         return %0#1, %0#0
func.func @while_body_knows_its_test(%a: index, %n: index) -> (index, index) {
  %r:2 = scf.while (%i = %a, %j = %n) : (index, index) -> (index, index) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %j, %i : index, index
  } do {
  ^bb0(%j: index, %i: index):
    %done = arith.cmpi uge, %i, %n : index
    vector.print %done : i1
    %next = arith.muli %i, %j : index
    scf.yield %next, %i : index, index
  }
  return %r#0, %r#1 : index, index
}

// CHECK-LABEL: func @parallel_loops_merge_and_shrink
// CHECK:         scf.parallel (%arg1, %arg2) = (%c3, %c4) to (%arg0, %arg0) step (%c4, %c3) {
// CHECK-NEXT:      call @use(%c3)
func.func @parallel_loops_merge_and_shrink(%n: index) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i, %once) = (%c3, %c3) to (%n, %c4) step (%c4, %c4) {
    scf.parallel (%j) = (%c4) to (%n) step (%c3) { func.call @use(%once) : (index) -> () }
  }
  return
}

// CHECK-LABEL: func @forall_sheds_what_it_does_not_need
// CHECK:         scf.forall (%arg3) in (3) shared_outs(%arg4 = %arg0) -> (tensor<3xi8>) {
// CHECK:         return %cast, %arg1
func.func @forall_sheds_what_it_does_not_need(%t: tensor<3xi8>, %u: tensor<3xi8>, %one: tensor<1xi8>)
    -> (tensor<?xi8>, tensor<3xi8>) {
  %c3 = arith.constant 3 : index
  %vague = tensor.cast %t : tensor<3xi8> to tensor<?xi8>
  %r:2 = scf.forall (%once, %i) in (1, %c3) shared_outs(%idle = %u, %o = %vague) -> (tensor<3xi8>, tensor<?xi8>) {
    scf.forall.in_parallel { tensor.parallel_insert_slice %one into %o[%i] [1] [1] : tensor<1xi8> into tensor<?xi8> }
  }
  return %r#1, %r#0 : tensor<?xi8>, tensor<3xi8>
}
