// RUN: mlopt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @broadcast_constants(
// CHECK-NEXT: shape.const_shape [2, 6, 5]
// CHECK-NEXT: shape.const_size 60
func.func @broadcast_constants() -> (!shape.shape, !shape.size) {
  %0 = shape.const_shape [6, 1] : !shape.shape
  %1 = shape.const_shape [2, 1, 5] : !shape.shape
  %2 = shape.broadcast %0, %1 : !shape.shape, !shape.shape -> !shape.shape
  %3 = shape.num_elements %2 : !shape.shape -> !shape.size
  return %2, %3 : !shape.shape, !shape.size
}

// CHECK-LABEL: func @broadcast_of_unknown_rank(
// CHECK-NEXT: %0 = shape.const_shape [6, 5] : tensor<2xindex>
// CHECK-NEXT: tensor.cast %0
func.func @broadcast_of_unknown_rank() -> tensor<?xindex> {
  %0 = shape.const_shape [6, 1] : tensor<2xindex>
  %1 = shape.const_shape [5] : tensor<1xindex>
  %2 = shape.broadcast %0, %1 : tensor<2xindex>, tensor<1xindex> -> tensor<?xindex>
  return %2 : tensor<?xindex>
}

// CHECK-LABEL: func @repeated_and_empty_operands(
// CHECK-NEXT: shape.broadcast %arg0, %arg1 :
func.func @repeated_and_empty_operands(%a: !shape.shape, %b: !shape.shape) -> !shape.shape {
  %0 = shape.const_shape [] : !shape.shape
  %1 = shape.broadcast %a, %0, %b, %a : !shape.shape, !shape.shape, !shape.shape, !shape.shape -> !shape.shape
  return %1 : !shape.shape
}

// CHECK-LABEL: func @scalars_are_broadcastable(
// CHECK-NEXT: shape.const_witness true
func.func @scalars_are_broadcastable(%a: tensor<0xindex>, %b: tensor<0xindex>) -> !shape.witness {
  %0 = shape.cstr_broadcastable %a, %b : tensor<0xindex>, tensor<0xindex>
  return %0 : !shape.witness
}

// CHECK-LABEL: func @facts_from_types(
// CHECK-NEXT: arith.constant 2
// CHECK-NEXT: tensor.dim %arg0, %arg1
func.func @facts_from_types(%t: tensor<?x7xi8>, %i: index) -> (index, index) {
  %0 = shape.shape_of %t : tensor<?x7xi8> -> tensor<2xindex>
  %1 = shape.rank %0 : tensor<2xindex> -> index
  %2 = tensor.extract %0[%i] : tensor<2xindex>
  return %1, %2 : index, index
}

// CHECK-LABEL: func @proven_assumption(
// CHECK-NEXT: return %arg2
func.func @proven_assumption(%a: tensor<?x7xi8>, %b: tensor<7xi8>, %x: i8) -> i8 {
  %0 = shape.shape_of %a : tensor<?x7xi8> -> tensor<2xindex>
  %1 = shape.shape_of %b : tensor<7xi8> -> tensor<1xindex>
  %2 = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, tensor<1xindex>
  %3 = shape.assuming %2 -> (i8) { shape.assuming_yield %x : i8 }
  return %3 : i8
}

// CHECK-LABEL: func @failing_constraint_stays(
// CHECK-NEXT: shape.const_shape [6]
// CHECK-NEXT: shape.const_shape [5]
// CHECK-NEXT: shape.cstr_broadcastable
func.func @failing_constraint_stays() -> !shape.witness {
  %0 = shape.const_shape [6] : !shape.shape
  %1 = shape.const_shape [5] : !shape.shape
  %2 = shape.cstr_broadcastable %0, %1 : !shape.shape, !shape.shape
  return %2 : !shape.witness
}

// CHECK-LABEL: func @implied_constraint(
// CHECK-NEXT: %0 = shape.cstr_broadcastable %arg0, %arg1, %arg2
// CHECK-NEXT: return %0
func.func @implied_constraint(%a: !shape.shape, %b: !shape.shape, %c: !shape.shape) -> !shape.witness {
  %0 = shape.cstr_broadcastable %c, %a : !shape.shape, !shape.shape
  %1 = shape.cstr_broadcastable %a, %b, %c : !shape.shape, !shape.shape, !shape.shape
  %2 = shape.assuming_all %0, %1
  return %2 : !shape.witness
}

// CHECK-LABEL: func @unused_result(
// CHECK-NEXT: shape.assuming %arg0 -> (i16)
// CHECK-NEXT: shape.assuming_yield %arg2 : i16
func.func @unused_result(%w: !shape.witness, %x: i8, %y: i16) -> i16 {
  %0:2 = shape.assuming %w -> (i8, i16) { shape.assuming_yield %x, %y : i8, i16 }
  return %0#1 : i16
}
