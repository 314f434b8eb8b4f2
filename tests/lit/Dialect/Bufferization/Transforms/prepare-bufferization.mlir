// RUN: mlopt %s --prepare-bufferization > %t
// RUN: FileCheck %s < %t
// RUN: not grep -e shape.shape_of -e shape.broadcast %t
// RUN: mlopt %s --bufferize-pipeline --verify-semantics 2>&1 | not grep -e "tensor<" -e warning -e error

// CHECK-LABEL: func @shape_computations(
// CHECK:         tensor.dim
func.func @shape_computations(%a: tensor<?x1xf32>, %b: tensor<?xf32>) -> (tensor<?xindex>, index, i1, i1) {
  %left = shape.shape_of %a : tensor<?x1xf32> -> tensor<2xindex>
  %right = shape.shape_of %b : tensor<?xf32> -> tensor<1xindex>
  %both = shape.broadcast %left, %right : tensor<2xindex>, tensor<1xindex> -> tensor<?xindex>
  %count = shape.num_elements %both : tensor<?xindex> -> index
  %equal = shape.shape_eq %left, %right : tensor<2xindex>, tensor<1xindex>
  %fit = shape.is_broadcastable %left, %right : tensor<2xindex>, tensor<1xindex>
  return %both, %count, %equal, %fit : tensor<?xindex>, index, i1, i1
}

// CHECK-LABEL: func @unranked_arithmetic(
// CHECK:         arith.addf %{{.*}} : tensor<?xf32>
func.func @unranked_arithmetic(%a: tensor<*xf32>) -> tensor<*xf32> {
  %r = arith.addf %a, %a : tensor<*xf32>
  return %r : tensor<*xf32>
}

// CHECK-LABEL: func @known_callee(
// CHECK-NEXT:    call @unranked_arithmetic(%arg0)
func.func @known_callee(%a: tensor<*xf32>) -> tensor<*xf32> {
  %f = func.constant @unranked_arithmetic : (tensor<*xf32>) -> tensor<*xf32>
  %r = func.call_indirect %f(%a) : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// CHECK-LABEL: func @one_unranked_operand(
// CHECK:         arith.negf %{{.*}} : tensor<?xf32>
func.func @one_unranked_operand(%a: tensor<*xf32>) -> tensor<*xf32> {
  %r = arith.negf %a : tensor<*xf32>
  return %r : tensor<*xf32>
}
