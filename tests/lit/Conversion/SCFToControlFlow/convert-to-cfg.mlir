// RUN: mlopt %s --split-input-file --verify-diagnostics --convert-scf-to-cf | FileCheck %s

// CHECK-LABEL: func @if_in_for(
// CHECK-NEXT: cf.br ^bb1(%arg0, %arg0 : i8, i8)
// CHECK-NEXT: ^bb1(%[[I:.*]]: i8, %[[SUM:.*]]: i8):
// CHECK-NEXT: arith.cmpi ult, %[[I]], %arg1
// CHECK-NEXT: cf.cond_br %{{.*}}, ^bb2, ^bb7
// CHECK: cf.cond_br %arg2, ^bb3, ^bb4
// CHECK: ^bb5(%[[CHOSEN:.*]]: i8):
// CHECK: %[[NEXT:.*]] = arith.addi %[[I]], %arg1
// CHECK-NEXT: cf.br ^bb1(%[[NEXT]], %[[CHOSEN]] : i8, i8)
// CHECK: return %[[SUM]]
func.func @if_in_for(%from: i8, %to: i8, %c: i1) -> i8 {
  %0 = scf.for unsigned %i = %from to %to step %to iter_args(%sum = %from) -> i8 : i8 {
    %1 = scf.if %c -> i8 { scf.yield %i : i8 } else { scf.yield %sum : i8 }
    scf.yield %1 : i8
  }
  return %0 : i8
}

// CHECK-LABEL: func @do_while(
// CHECK: cf.cond_br %{{.*}}, ^bb1(%[[TWICE:.*]] : i8), ^bb2
// CHECK: return %[[TWICE]]
func.func @do_while(%x: i8) -> i8 {
  %0 = scf.while (%a = %x) : (i8) -> i8 {
    %twice = arith.addi %a, %a : i8
    %more = arith.cmpi ne, %twice, %x : i8
    scf.condition(%more) %twice : i8
  } do {
  ^bb0(%b: i8):
    scf.yield %b : i8
  }
  return %0 : i8
}

// An index of 2^32 + 1 must not take case 1.
// CHECK-LABEL: func @switches(
// CHECK: cf.switch %{{.*}} : i64
// CHECK: cf.switch %{{.*}} : i32
func.func @switches(%wide: index, %narrow: i16) {
  scf.index_switch %wide case 1 { scf.yield } default { scf.yield }
  %0 = arith.index_cast %narrow : i16 to index
  scf.index_switch %0 case 1 { scf.yield } default { scf.yield }
  return
}

// CHECK-LABEL: func @reduction(
// CHECK: ^bb1(%[[I:.*]]: index, %[[TOTAL:.*]]: index):
// CHECK: %[[NEW:.*]] = arith.muli %[[TOTAL]], %[[I]]
// CHECK: cf.br ^bb1(%{{.*}}, %[[NEW]] : index, index)
func.func @reduction(%n: index) -> index {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %1 = arith.muli %a, %b : index
      scf.reduce.return %1 : index
    }
  }
  return %0 : index
}

// -----

func.func @no_room(%c: i1) {
  affine.for %i = 0 to 2 {
    // expected-error @below {{cannot become branches inside 'affine.for'}}
    scf.if %c {}
  }
  return
}
