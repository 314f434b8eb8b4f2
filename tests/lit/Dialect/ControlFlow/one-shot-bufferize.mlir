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

// The dense tensor meets the strided one only on the way back to the head.
// CHECK-LABEL: func @layout_spreads_from_trip_to_trip(
// CHECK:       ^bb1(%{{.*}}: index, %{{.*}}: memref<4xi32, strided<[?], offset: ?>>, %{{.*}}: memref<4xi32, strided<[?], offset: ?>>):
func.func @layout_spreads_from_trip_to_trip(%whole: tensor<8xi32>, %dense: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %strided = tensor.extract_slice %whole[1] [4] [2] : tensor<8xi32> to tensor<4xi32>
  cf.br ^head(%c0, %strided, %dense : index, tensor<4xi32>, tensor<4xi32>)
^head(%i: index, %a: tensor<4xi32>, %b: tensor<4xi32>):
  %next = arith.addi %i, %c1 : index
  %goes_on = arith.cmpi slt, %i, %c1 : index
  %element = tensor.extract %b[%c1] : tensor<4xi32>
  cf.cond_br %goes_on, ^head(%next, %b, %a : index, tensor<4xi32>, tensor<4xi32>), ^exit
^exit:
  return %element : i32
}
