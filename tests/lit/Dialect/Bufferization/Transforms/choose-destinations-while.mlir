// A tensor that goes round a loop gets the same position in both regions.
// RUN: mlopt %s --choose-destinations | FileCheck %s

!t = tensor<4xf32>

func.func private @make() -> !t

// CHECK-LABEL: func @crossed(
// CHECK-NEXT:    %[[R:.*]]:3 = scf.while (%[[B:[^ ]*]] = %arg1, %[[A:[^ ]*]] = %arg0, %[[I:[^ ]*]] = %arg2)
// CHECK-NEXT:      %[[NEW:.*]] = tensor.insert %arg3 into %[[B]][%[[I]]]
// CHECK-NEXT:      scf.condition(%arg4) %[[NEW]], %[[A]], %[[I]] :
// CHECK:         ^bb0(%[[B:.*]]: tensor<4xf32>, %[[A:.*]]: tensor<4xf32>, %[[I:.*]]: index):
// CHECK-NEXT:      scf.yield %[[B]], %[[A]], %[[I]] :
// CHECK:         return %[[R]]#1, %[[R]]#0, %[[R]]#2
func.func @crossed(%s: !t, %t: !t, %n: index, %x: f32, %c: i1) -> (!t, !t, index) {
  %r:3 = scf.while (%i = %n, %a = %s, %b = %t) : (index, !t, !t) -> (!t, index, !t) {
    %new = tensor.insert %x into %b[%i] : !t
    scf.condition(%c) %new, %i, %a : !t, index, !t
  } do {
  ^bb0(%b: !t, %i: index, %a: !t):
    scf.yield %i, %a, %b : index, !t, !t
  }
  return %r#2, %r#0, %r#1 : !t, !t, index
}

// CHECK-LABEL: func @new_tensor_takes_a_place_of_its_type(
// CHECK-NEXT:    scf.while {{.*}} : (tensor<4xf32>, index) -> (tensor<4xf32>, index)
func.func @new_tensor_takes_a_place_of_its_type(%s: !t, %n: index, %c: i1) {
  %r:2 = scf.while (%i = %n, %a = %s) : (index, !t) -> (!t, index) {
    %new = func.call @make() : () -> !t
    scf.condition(%c) %new, %i : !t, index
  } do {
  ^bb0(%a: !t, %i: index):
    scf.yield %i, %a : index, !t
  }
  return
}

// CHECK-LABEL: func @already_in_place(
// CHECK-NEXT:    scf.while {{.*}} : (index, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
func.func @already_in_place(%s: !t, %n: index, %c: i1) {
  %r:4 = scf.while (%i = %n, %a = %s, %b = %s) : (index, !t, !t) -> (!t, !t, !t, !t) {
    %new = func.call @make() : () -> !t
    scf.condition(%c) %new, %new, %b, %b : !t, !t, !t, !t
  } do {
  ^bb0(%unused: !t, %a: !t, %b: !t, %again: !t):
    scf.yield %n, %a, %b : index, !t, !t
  }
  return
}

// CHECK-LABEL: func @handed_on_in_another_shape(
// CHECK-NEXT:    scf.while {{.*}} : (index, tensor<4xf32>) -> (tensor<2x2xf32>, index)
func.func @handed_on_in_another_shape(%s: !t, %n: index, %c: i1) {
  %r:2 = scf.while (%i = %n, %a = %s) : (index, !t) -> (tensor<2x2xf32>, index) {
    %square = tensor.expand_shape %a [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xf32>
    scf.condition(%c) %square, %i : tensor<2x2xf32>, index
  } do {
  ^bb0(%square: tensor<2x2xf32>, %i: index):
    scf.yield %i, %s : index, !t
  }
  return
}

// CHECK-LABEL: func @second_region_works_in_the_same_buffer(
// CHECK:         ^bb0(%[[STATE:.*]]: tensor<4xf32>):
// CHECK-NEXT:      linalg.exp {{.*}} outs(%[[STATE]] :
// CHECK:         linalg.abs ins(%[[LAST:.*]] : tensor<4xf32>) outs(%[[LAST]] :
func.func @second_region_works_in_the_same_buffer(%s: !t {bufferization.writable = true}, %c: i1) -> !t {
  %e = tensor.empty() : !t
  %last = scf.while (%a = %s) : (!t) -> !t {
    scf.condition(%c) %a : !t
  } do {
  ^bb0(%a: !t):
    %next = linalg.exp ins(%a : !t) outs(%e : !t) -> !t
    scf.yield %next : !t
  }
  %r = linalg.abs ins(%last : !t) outs(%e : !t) -> !t
  return %r : !t
}
