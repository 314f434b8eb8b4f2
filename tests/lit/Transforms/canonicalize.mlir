// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @constants_are_pooled(
// CHECK-NEXT: %c2_i32 = arith.constant 2 : i32
// CHECK-NEXT: %c1_i32 = arith.constant 1 : i32
// CHECK-NEXT: "t.first"() : () -> ()
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: "t.use"(%c1_i32, %c1_i32, %c2_i32) : (i32, i32, i32) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: "t.maybe_isolated"() ({
// CHECK-NEXT: %c1_i32_0 = arith.constant 1 : i32
// CHECK-NEXT: "t.use"(%c1_i32_0) : (i32) -> ()
// CHECK-NEXT: }) : () -> ()
// CHECK-NEXT: return
func.func @constants_are_pooled(%c: i1) {
  "t.first"() : () -> ()
  %one = arith.constant 1 : i32
  scf.if %c {
    %again = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    "t.use"(%one, %again, %two) : (i32, i32, i32) -> ()
  }
  "t.maybe_isolated"() ({
    %own = arith.constant 1 : i32
    "t.use"(%own) : (i32) -> ()
  }) : () -> ()
  return
}

// -----

// CHECK-LABEL: @value_that_only_feeds_itself(
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %0 = "t.more"() : () -> i1
// CHECK-NEXT: cf.cond_br %0, ^bb1, ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return
func.func @value_that_only_feeds_itself(%x: i32) {
  cf.br ^loop(%x : i32)
^loop(%v: i32):
  %next = arith.muli %v, %x : i32
  %more = "t.more"() : () -> i1
  cf.cond_br %more, ^loop(%next : i32), ^exit
^exit:
  return
^unreached:
  cf.br ^loop(%x : i32)
}

// -----

// CHECK-LABEL: @known_callee(
// CHECK-NEXT: %0 = call @known_callee(%arg0) : (i32) -> i32
// CHECK-NEXT: return %0 : i32
func.func @known_callee(%x: i32) -> i32 {
  %f = func.constant @known_callee : (i32) -> i32
  %a = builtin.unrealized_conversion_cast %x : i32 to f32
  %b = builtin.unrealized_conversion_cast %a : f32 to i32
  %r = func.call_indirect %f(%b) : (i32) -> i32
  return %r : i32
}

// -----

// The op would be left passing an operand that nothing receives.
// CHECK-LABEL: @unknown_branch(
// CHECK-NEXT: "t.jump"(%arg0)[^bb1] : (i32) -> ()
// CHECK-NEXT: ^bb1(%0: i32):
// CHECK-NEXT: return
func.func @unknown_branch(%x: i32) {
  "t.jump"(%x)[^next] : (i32) -> ()
^next(%unused: i32):
  return
}
