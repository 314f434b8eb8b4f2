// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics | FileCheck %s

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
