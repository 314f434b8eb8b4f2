// RUN: mlopt %s --run | FileCheck %s
// RUN: mlopt %s --computeop-and-func-bufferize --final-bufferize --run | FileCheck %s

!shape = tensor<?xindex>

// The results outlive this function, so they cannot be on its stack.
func.func private @minimize(%a: tensor<4xindex>, %b: tensor<3xindex>) -> (!shape, !shape) {
  %left = tensor.cast %a : tensor<4xindex> to !shape
  %right = tensor.cast %b : tensor<3xindex> to !shape
  %r:2 = chlo.minimum_broadcast_shapes %left, %right : !shape, !shape -> !shape, !shape
  return %r#0, %r#1 : !shape, !shape
}

// CHECK:      [2, 15, 1]
// CHECK-NEXT: [15, 7]
// CHECK-NEXT: [2, 3, 5, 1]
// CHECK-NEXT: [4, 5, 7]
func.func @main() -> (!shape, !shape, !shape, !shape) {
  %a = arith.constant dense<[2, 3, 5, 1]> : tensor<4xindex>
  %fits = arith.constant dense<[3, 5, 7]> : tensor<3xindex>
  %clashes = arith.constant dense<[4, 5, 7]> : tensor<3xindex>
  %merged:2 = call @minimize(%a, %fits) : (tensor<4xindex>, tensor<3xindex>) -> (!shape, !shape)
  %kept:2 = call @minimize(%a, %clashes) : (tensor<4xindex>, tensor<3xindex>) -> (!shape, !shape)
  return %merged#0, %merged#1, %kept#0, %kept#1 : !shape, !shape, !shape, !shape
}
