// RUN: mlopt %s --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 2
// RUN: mlopt %s --empty-tensor-to-alloc-tensor > %t
// RUN: FileCheck %s --check-prefix=ALLOC < %t
// RUN: not grep -e tensor.empty %t

// The count shows that there is no allocation or copy beyond those below.

// CHECK-LABEL: func @fill_lands_in_the_slice(
// CHECK-NEXT:    %[[TILE:.*]] = memref.subview %arg0[5] [3] [1]
// CHECK-NEXT:    linalg.fill ins(%arg1 : f32) outs(%[[TILE]]
// ALLOC: bufferization.alloc_tensor() : tensor<3xf32>
func.func @fill_lands_in_the_slice(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %tile = linalg.fill ins(%x : f32) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  %r = tensor.insert_slice %tile into %t[5] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @fill_lands_in_the_memref(
// CHECK-NEXT:    linalg.fill ins(%arg1 : f32) outs(%arg0
func.func @fill_lands_in_the_memref(%m: memref<3xf32>, %x: f32) {
  %empty = tensor.empty() : tensor<3xf32>
  %tile = linalg.fill ins(%x : f32) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  bufferization.materialize_in_destination %tile in restrict writable %m : (tensor<3xf32>, memref<3xf32>) -> ()
  return
}

// The offset depends on the fill, so the slice cannot be taken before it.
// CHECK-LABEL: func @offset_comes_too_late(
// CHECK:         %[[TILE:.*]] = memref.alloc()
// CHECK:         memref.copy %[[TILE]]
func.func @offset_comes_too_late(%t: tensor<8xindex>, %x: index) -> tensor<8xindex> {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : tensor<3xindex>
  %tile = linalg.fill ins(%x : index) outs(%empty : tensor<3xindex>) -> tensor<3xindex>
  %at = tensor.extract %tile[%c0] : tensor<3xindex>
  %r = tensor.insert_slice %tile into %t[%at] [3] [1] : tensor<3xindex> into tensor<8xindex>
  return %r : tensor<8xindex>
}
