// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --sccp | FileCheck %s

// CHECK-LABEL: func @only_taken_edges_count(
// CHECK: return %c3_i32
func.func @only_taken_edges_count(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %same = arith.cmpi eq, %three, %three : i32
  cf.cond_br %same, ^choose, ^done(%x : i32)
^choose:
  cf.switch %three : i32, [default: ^done(%x : i32), 2: ^done(%x : i32), 3: ^done(%three : i32)]
^done(%result: i32):
  return %result : i32
}

// CHECK-LABEL: func @around_a_loop(
// CHECK: %[[SUM:.*]]:2 = scf.for
// CHECK: return %c1_i32, %[[SUM]]#1
func.func @around_a_loop(%n: index) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %0:2 = scf.for %i = %n to %n step %n iter_args(%product = %one, %sum = %one) -> (i32, i32) {
    %1 = arith.muli %product, %product : i32
    %2 = arith.addi %sum, %product : i32
    scf.yield %1, %2 : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// CHECK-LABEL: func @regions_that_do_not_run(
// CHECK: return %c7, %c7, %c7, %c14
func.func @regions_that_do_not_run(%x: index) -> (index, index, index, index) {
  %seven = arith.constant 7 : index
  %no = arith.constant false
  %0 = scf.if %no -> index { scf.yield %x : index } else { scf.yield %seven : index }
  %1 = scf.index_switch %0 -> index case 7 { scf.yield %0 : index } default { scf.yield %x : index }
  %2 = scf.while (%a = %1) : (index) -> index {
    scf.condition(%no) %a : index
  } do {
  ^bb0(%b: index):
    scf.yield %x : index
  }
  %3 = affine.for %i = 0 to 1 iter_args(%a = %2) -> index {
    %4 = arith.addi %a, %a : index
    affine.yield %4 : index
  }
  return %0, %1, %2, %3 : index, index, index, index
}

// CHECK-LABEL: func @unknown_branch(
// CHECK: ^bb1(%[[ARG:.*]]: i32):
// CHECK-NEXT: return %[[ARG]]
func.func @unknown_branch() -> i32 {
  %one = arith.constant 1 : i32
  "some.jump"(%one)[^next] : (i32) -> ()
^next(%x: i32):
  return %x : i32
}

// -----

// CHECK-LABEL: func private @all_calls_seen(
// CHECK: return %c5_i32
func.func private @all_calls_seen(%x: i32) -> i32 {
  return %x : i32
}
// CHECK-LABEL: func private @address_taken(
// CHECK-NEXT: return %arg0
func.func private @address_taken(%x: i32) -> i32 {
  return %x : i32
}
// CHECK-LABEL: func @visible(
// CHECK-NEXT: return %arg0
func.func @visible(%x: i32) -> i32 {
  return %x : i32
}
// CHECK-LABEL: func @caller(
// CHECK: return %c5_i32, %1, %2
func.func @caller() -> (i32, i32, i32, (i32) -> i32) {
  %five = arith.constant 5 : i32
  %0 = call @all_calls_seen(%five) : (i32) -> i32
  %1 = call @address_taken(%five) : (i32) -> i32
  %2 = call @visible(%five) : (i32) -> i32
  %f = constant @address_taken : (i32) -> i32
  return %0, %1, %2, %f : i32, i32, i32, (i32) -> i32
}
