// RUN: mlopt %s --linalg-fold-unit-extent-dims | FileCheck %s --check-prefixes=CHECK,RESHAPES
// RUN: mlopt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices | FileCheck %s --check-prefixes=CHECK,SLICES

#same = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: func @one_row
// RESHAPES:      tensor.collapse_shape %arg0 {{.*}} into tensor<?xindex>
// SLICES:        tensor.extract_slice %arg0[0, 0] [1, %dim] [1, 1] : tensor<1x?xindex> to tensor<?xindex>
// CHECK:         %[[R:.*]] = linalg.generic {{.*}} ["parallel"]
// CHECK:           %[[J:.*]] = linalg.index 0
// CHECK-NEXT:      arith.muli %in, %[[J]]
// RESHAPES:      tensor.expand_shape %[[R]] {{.*}} output_shape [1, %dim]
// SLICES:        tensor.insert_slice %[[R]] into %arg1
func.func @one_row(%x: tensor<1x?xindex>, %y: tensor<1x?xindex>) -> tensor<1x?xindex> {
  %0 = linalg.generic #unary ins(%x : tensor<1x?xindex>) outs(%y : tensor<1x?xindex>) {
  ^bb0(%a: index, %o: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %s = arith.addi %j, %i : index
    %r = arith.muli %a, %s : index
    linalg.yield %r : index
  } -> tensor<1x?xindex>
  return %0 : tensor<1x?xindex>
}

// CHECK-LABEL: func @buffers
// RESHAPES:      memref.collapse_shape %arg0
// SLICES:        memref.subview %arg0
// CHECK:         linalg.generic {{.*}} ["parallel"]
// CHECK:         linalg.generic {{.*}} ["parallel", "parallel"]} ins(%arg1 :
func.func @buffers(%x: memref<4x1xf32>, %strided: memref<4x1xf32, strided<[9, 1]>>, %y: memref<4x1xf32>) {
  linalg.generic #unary ins(%x : memref<4x1xf32>) outs(%y : memref<4x1xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  }
  linalg.generic #unary ins(%strided : memref<4x1xf32, strided<[9, 1]>>) outs(%y : memref<4x1xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  }
  return
}

// CHECK-LABEL: func @pad
// CHECK:         low[0, 2] high[1, 0]
// CHECK:         tensor<1x3xf32> to tensor<2x5xf32>
func.func @pad(%x: tensor<1x1x3xf32>, %k: f32) -> tensor<1x2x5xf32> {
  %0 = tensor.pad %x low[0, 0, 2] high[0, 1, 0] {
  ^bb0(%i: index, %j: index, %l: index):
    tensor.yield %k : f32
  } : tensor<1x1x3xf32> to tensor<1x2x5xf32>
  return %0 : tensor<1x2x5xf32>
}

// CHECK-LABEL: func @slice
// RESHAPES-NEXT: to tensor<3xf32>
// RESHAPES-NEXT: tensor.expand_shape
// SLICES-NEXT:   to tensor<1x3xf32>
func.func @slice(%x: tensor<4x4xf32>) -> tensor<1x3xf32> {
  %0 = tensor.extract_slice %x[2, 0] [1, 3] [1, 1] : tensor<4x4xf32> to tensor<1x3xf32>
  return %0 : tensor<1x3xf32>
}

// Only the first init is written once in each element, and so can be read as an input.
// CHECK-LABEL: func @inits_that_are_read
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty()
// CHECK-NEXT:    ins(%arg0 : tensor<2xf32>) outs(%[[EMPTY]], %arg1, %arg2 :
func.func @inits_that_are_read(%x: tensor<2xf32>, %y: tensor<2x2xf32>, %z: tensor<f32>)
    -> (tensor<2xf32>, tensor<2x2xf32>, tensor<f32>) {
  %0:3 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>, affine_map<(i) -> ()>],
      iterator_types = ["parallel"]} outs(%x, %y, %z : tensor<2xf32>, tensor<2x2xf32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %r = math.fma %a, %b, %c : f32
    linalg.yield %r, %r, %r : f32, f32, f32
  } -> (tensor<2xf32>, tensor<2x2xf32>, tensor<f32>)
  return %0#0, %0#1, %0#2 : tensor<2xf32>, tensor<2x2xf32>, tensor<f32>
}
