// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @known_condition(
// CHECK-NEXT: return %arg0 : i32
func.func @known_condition(%x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %true, ^exit(%x : i32), ^other
^other:
  cf.br ^exit(%y : i32)
^exit(%r: i32):
  return %r : i32
}

// -----

// CHECK-LABEL: @diamond_to_select(
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2 : i32
// CHECK-NEXT: return %0 : i32
func.func @diamond_to_select(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^exit(%x : i32)
^right:
  cf.br ^exit(%y : i32)
^exit(%r: i32):
  return %r : i32
}

// -----

// CHECK-LABEL: @condition_is_known_below(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: "t.use"(%true) : (i1) -> ()
// CHECK-NEXT: cf.br ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: "t.use"(%false) : (i1) -> ()
// CHECK-NEXT: cf.br ^bb3
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return
func.func @condition_is_known_below(%c: i1, %d: i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  "t.use"(%c) : (i1) -> ()
  cf.cond_br %d, ^never, ^exit
^no:
  "t.use"(%c) : (i1) -> ()
  cf.cond_br %c, ^never, ^exit
^never:
  ub.unreachable
^exit:
  return
}

// -----

// CHECK-LABEL: @empty_cycle(
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.br ^bb1
func.func @empty_cycle(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// -----

// CHECK-LABEL: @switch_after_switch(
// CHECK-NEXT: cf.switch %arg0 : i8, [
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 255: ^bb1
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: "t.minus"() : () -> ()
// CHECK-NEXT: cf.br ^bb3(%arg0 : i8)
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %0 = "t.rest"() : () -> i8
// CHECK-NEXT: cf.br ^bb3(%0 : i8)
// CHECK-NEXT: ^bb3(%1: i8):
// CHECK-NEXT: return %1 : i8
func.func @switch_after_switch(%n: i8) -> i8 {
  cf.switch %n : i8, [default: ^rest, -1: ^minus, 4: ^rest]
^minus:
  "t.minus"() : () -> ()
  cf.switch %n : i8, [default: ^rest, -1: ^exit(%n : i8)]
^rest:
  %v = "t.rest"() : () -> i8
  cf.br ^exit(%v : i8)
^exit(%r: i8):
  return %r : i8
}
