// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: not grep -e memref.alloc -e memref.copy %t

// CHECK-LABEL: func @block_arguments(
// CHECK:         cf.cond_br %arg2, ^bb2(%arg0 : memref<4xf32>), ^bb1
// CHECK:       ^bb2(%[[EITHER:.*]]: memref<4xf32>):
// CHECK-NEXT:    return %[[EITHER]]
func.func @block_arguments(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: i1) -> tensor<4xf32> {
  cf.cond_br %c, ^join(%a : tensor<4xf32>), ^other
^other:
  cf.br ^join(%b : tensor<4xf32>)
^join(%either: tensor<4xf32>):
  return %either : tensor<4xf32>
}
