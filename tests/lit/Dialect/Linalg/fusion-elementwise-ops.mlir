// RUN: mlopt %s --linalg-fuse-elementwise-ops --mlir-print-local-scope | FileCheck %s

#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#line = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
#unary1 = {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
#sum = {indexing_maps = [#swapped, #row], iterator_types = ["parallel", "reduction"]}

// The producer's maps and indices are restated in the consumer's loops.
// CHECK-LABEL: func @into_a_transposed_sum
// CHECK-NEXT:    (d0, d1) -> (d1, d0)>, {{.*}} -> (d0)>], {{.*}} ins(%arg0 : tensor<2x3xindex>) outs(%arg1 :
// CHECK:           %[[I:.*]] = linalg.index 1
// CHECK-NEXT:      %[[SCALED:.*]] = arith.muli %in, %[[I]]
// CHECK-NEXT:      arith.addi %out, %[[SCALED]]
// CHECK-NOT:     linalg.generic
func.func @into_a_transposed_sum(%x: tensor<2x3xindex>, %y: tensor<3xindex>) -> tensor<3xindex> {
  %0 = linalg.generic #unary ins(%x : tensor<2x3xindex>) outs(%x : tensor<2x3xindex>) {
  ^bb0(%a: index, %o: index):
    %i = linalg.index 0 : index
    %r = arith.muli %a, %i : index
    linalg.yield %r : index
  } -> tensor<2x3xindex>
  %1 = linalg.generic #sum ins(%0 : tensor<2x3xindex>) outs(%y : tensor<3xindex>) {
  ^bb0(%a: index, %o: index):
    %r = arith.addi %o, %a : index
    linalg.yield %r : index
  } -> tensor<3xindex>
  return %1 : tensor<3xindex>
}

// CHECK-LABEL: func @splats_fills_and_repeats
// CHECK:         %[[TWO:.*]] = arith.constant 2.0{{.*}} : f32
// CHECK:         %[[EMPTY:.*]] = tensor.empty()
// CHECK-NEXT:    ins(%arg0 : tensor<4xf32>) outs(%[[EMPTY]] :
// CHECK:           %[[A:.*]] = math.fma %in, %[[TWO]], %arg1
// CHECK-NEXT:      arith.divf %[[A]], %in :
func.func @splats_fills_and_repeats(%x: tensor<4xf32>, %k: f32) -> tensor<4xf32> {
  %two = arith.constant dense<2.0> : tensor<4xf32>
  %ks = linalg.fill ins(%k : f32) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %0 = linalg.generic {indexing_maps = [#line, #line, #line, #line, #line], iterator_types = ["parallel"]}
      ins(%x, %two, %ks, %x : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32, %d: f32, %o: f32):
    %r = math.fma %a, %b, %c : f32
    %s = arith.divf %r, %d : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// As an init of the fused op, %x would be squared once for each column.
// CHECK-LABEL: func @broadcast_of_a_producer_that_reads_its_init
// CHECK:         linalg.generic {{.*}} ins(%arg0 : tensor<2xf32>) outs(%{{.*}} : tensor<2x3xf32>)
// CHECK:           arith.mulf %in, %in
func.func @broadcast_of_a_producer_that_reads_its_init(%x: tensor<2xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.generic {indexing_maps = [#line], iterator_types = ["parallel"]} outs(%x : tensor<2xf32>) {
  ^bb0(%o: f32):
    %r = arith.mulf %o, %o : f32
    linalg.yield %r : f32
  } -> tensor<2xf32>
  %1 = linalg.generic {indexing_maps = [#row, #same], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<2xf32>) outs(%y : tensor<2x3xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: func @load_stays_before_the_store
// CHECK:         memref.load
// CHECK:         memref.store
// CHECK:         math.exp
func.func @load_stays_before_the_store(%x: tensor<4xf32>, %m: memref<f32>, %k: f32) -> tensor<4xf32> {
  %0 = linalg.generic #unary1 ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = memref.load %m[] : memref<f32>
    linalg.yield %r : f32
  } -> tensor<4xf32>
  memref.store %k, %m[] : memref<f32>
  %1 = linalg.generic #unary1 ins(%0 : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = math.exp %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func @diagonal_keeps_its_init
// CHECK-NEXT:    outs(%arg1 :
func.func @diagonal_keeps_its_init(%x: tensor<2xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [#line, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<2xf32>) outs(%y : tensor<2x2xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: func @collapse_moves_down
// CHECK:         %[[R:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<2x3xindex>)
// CHECK:           affine.apply affine_map<()[s0, s1] -> (s0 + s1 * 3)>
// CHECK:         tensor.collapse_shape %[[R]]
func.func @collapse_moves_down(%x: tensor<2x3xindex>) -> tensor<6xindex> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xindex> into tensor<6xindex>
  %e = tensor.empty() : tensor<6xindex>
  %0 = linalg.generic #unary1 ins(%flat : tensor<6xindex>) outs(%e : tensor<6xindex>) {
  ^bb0(%a: index, %o: index):
    %i = linalg.index 0 : index
    %r = arith.addi %a, %i : index
    linalg.yield %r : index
  } -> tensor<6xindex>
  return %0 : tensor<6xindex>
}

// CHECK-LABEL: func @reshapes_move_past_a_pad
// CHECK-NEXT:    tensor.expand_shape %arg0 {{.*}} into tensor<2x3x5x2x2xf32>
// CHECK-NEXT:    tensor.pad %expanded low[0, 0, 1, 0, 0] high[0, 0, 2, 0, 0]
// CHECK:         tensor.collapse_shape %padded {{.*}} into tensor<6x8x2x2xf32>
func.func @reshapes_move_past_a_pad(%x: tensor<2x3x5x4xf32>, %k: f32) -> tensor<6x8x2x2xf32> {
  %0 = tensor.collapse_shape %x [[0, 1], [2], [3]] : tensor<2x3x5x4xf32> into tensor<6x5x4xf32>
  %1 = tensor.pad %0 low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%i: index, %j: index, %l: index):
    tensor.yield %k : f32
  } : tensor<6x5x4xf32> to tensor<6x8x4xf32>
  %2 = tensor.expand_shape %1 [[0], [1], [2, 3]] output_shape [6, 8, 2, 2] : tensor<6x8x4xf32> into tensor<6x8x2x2xf32>
  return %2 : tensor<6x8x2x2xf32>
}

// CHECK-LABEL: func @transposed_constant
// CHECK-NEXT:    arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
// CHECK-NEXT:    return
func.func @transposed_constant(%y: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %c = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %0 = linalg.transpose ins(%c : tensor<2x3xi8>) outs(%y : tensor<3x2xi8>) permutation = [1, 0]
  return %0 : tensor<3x2xi8>
}
