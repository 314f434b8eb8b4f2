// RUN: mlopt %s --canonicalize=test-convergence | FileCheck %s

#same = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>

// CHECK-LABEL: func @ops_that_do_nothing
// CHECK-NEXT: return %arg2
func.func @ops_that_do_nothing(%none: memref<0xi8>, %m: memref<4xi8>, %t: tensor<4xi8>, %u: tensor<4xi8>, %v: i8)
    -> tensor<4xi8> {
  linalg.fill ins(%v : i8) outs(%none : memref<0xi8>)
  linalg.copy ins(%m : memref<4xi8>) outs(%m : memref<4xi8>)
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
    ins(%t : tensor<4xi8>) outs(%u : tensor<4xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  } -> tensor<4xi8>
  %1 = linalg.broadcast ins(%0 : tensor<4xi8>) outs(%u : tensor<4xi8>) dimensions = []
  %2 = linalg.transpose ins(%1 : tensor<4xi8>) outs(%u : tensor<4xi8>) permutation = [0]
  return %2 : tensor<4xi8>
}

// CHECK-LABEL: func @copy_of_the_diagonal_is_no_identity
// CHECK-NEXT: linalg.generic
func.func @copy_of_the_diagonal_is_no_identity(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
    ins(%a : tensor<2x2xi8>) outs(%b : tensor<2x2xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  } -> tensor<2x2xi8>
  return %0 : tensor<2x2xi8>
}

// CHECK-LABEL: func @index_of_unit_loop
// CHECK: linalg.yield %c0
func.func @index_of_unit_loop(%m: memref<1xindex>) {
  linalg.map outs(%m : memref<1xindex>) (%init: index) {
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return
}

// CHECK-LABEL: func @buffer_casts_are_bypassed
// CHECK-NEXT: linalg.fill ins(%arg1 : i8) outs(%arg0 : memref<4xi8>)
func.func @buffer_casts_are_bypassed(%m: memref<4xi8>, %v: i8) {
  %0 = memref.cast %m : memref<4xi8> to memref<?xi8>
  linalg.fill ins(%v : i8) outs(%0 : memref<?xi8>)
  return
}

// CHECK-LABEL: func @static_sizes_spread_from_a_later_cast
// CHECK:      %[[R:.*]] = linalg.matvec ins({{.*}} : tensor<5x3xf32>, tensor<3xf32>) outs({{.*}} : tensor<5xf32>)
// CHECK-NEXT: return %[[R]]
func.func @static_sizes_spread_from_a_later_cast(%a: tensor<?x?xf32>, %x: tensor<3xf32>, %y: tensor<?xf32>)
    -> tensor<5xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<?x?xf32>, tensor<3xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: func @fill_passes_through_moves
// CHECK-NEXT: return %arg0
func.func @fill_passes_through_moves(%v: f32, %a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %p: tensor<4x4xf32>, %i: index)
    -> f32 {
  %0 = linalg.fill ins(%v : f32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0]
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<3x2xf32> into tensor<6xf32>
  %3 = tensor.pad %2 low[1] high[1] {
  ^bb0(%j: index):
    tensor.yield %v : f32
  } : tensor<6xf32> to tensor<8xf32>
  %4 = tensor.concat dim(0) %3, %3 : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
  %5 = linalg.pack %4 inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<16xf32> -> tensor<4x4xf32>
  %6 = tensor.extract %5[%i, %i] : tensor<4x4xf32>
  return %6 : f32
}

// CHECK-LABEL: func @converting_copies_keep_their_cast
// CHECK-NEXT: %0 = linalg.fill ins(%arg0 : i8)
// CHECK-NEXT: linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%0 : tensor<4xi8>) outs(%arg3 :
func.func @converting_copies_keep_their_cast(%v: i8, %w: i32, %a: tensor<4xi8>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = linalg.fill ins(%v : i8) outs(%a : tensor<4xi8>) -> tensor<4xi8>
  %1 = linalg.fill ins(%w : i32) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  %2 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%0 : tensor<4xi8>) outs(%1 : tensor<4xi32>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: func @padding_is_scaled_by_the_stride
// CHECK: tensor.insert_slice %arg1 into %0[7] [2] [3]
func.func @padding_is_scaled_by_the_stride(%v: i8, %a: tensor<2xi8>, %b: tensor<16xi8>) -> tensor<16xi8> {
  %0 = linalg.fill ins(%v : i8) outs(%b : tensor<16xi8>) -> tensor<16xi8>
  %1 = tensor.pad %a low[2] high[1] {
  ^bb0(%j: index):
    tensor.yield %v : i8
  } : tensor<2xi8> to tensor<5xi8>
  %2 = tensor.insert_slice %1 into %0[1] [5] [3] : tensor<5xi8> into tensor<16xi8>
  return %2 : tensor<16xi8>
}

// CHECK-LABEL: func @broadcasts_and_transposes_merge
// CHECK-NEXT: %0 = tensor.empty() : tensor<3x2xi8>
// CHECK-NEXT: linalg.transpose ins(%arg0 : tensor<2x3xi8>) outs(%0 : tensor<3x2xi8>) permutation = [1, 0]
// CHECK-NEXT: linalg.broadcast ins(%transposed : tensor<3x2xi8>) outs(%arg3 : tensor<3x5x4x2xi8>) dimensions = [2, 1]
func.func @broadcasts_and_transposes_merge(
    %a: tensor<2x3xi8>, %b: tensor<2x4x3xi8>, %c: tensor<2x4x3x5xi8>, %d: tensor<3x5x4x2xi8>) -> tensor<3x5x4x2xi8> {
  %0 = linalg.broadcast ins(%a : tensor<2x3xi8>) outs(%b : tensor<2x4x3xi8>) dimensions = [1]
  %1 = linalg.broadcast ins(%0 : tensor<2x4x3xi8>) outs(%c : tensor<2x4x3x5xi8>) dimensions = [3]
  %2 = linalg.transpose ins(%1 : tensor<2x4x3x5xi8>) outs(%d : tensor<3x5x4x2xi8>) permutation = [2, 3, 1, 0]
  return %2 : tensor<3x5x4x2xi8>
}

// CHECK-LABEL: func @pack_without_need_of_padding_cancels
// CHECK-NEXT: return %arg0
func.func @pack_without_need_of_padding_cancels(%a: tensor<6xi8>, %p: tensor<2x3xi8>, %b: tensor<6xi8>, %v: i8)
    -> tensor<6xi8> {
  %0 = linalg.pack %a padding_value(%v : i8) inner_dims_pos = [0] inner_tiles = [3] into %p : tensor<6xi8> -> tensor<2x3xi8>
  %1 = linalg.unpack %0 outer_dims_perm = [0] inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<2x3xi8> -> tensor<6xi8>
  return %1 : tensor<6xi8>
}

// CHECK-LABEL: func @splat_is_packed_only_with_equal_padding
// CHECK: %pack = linalg.pack %{{.*}} padding_value(%arg1 : i8)
// CHECK: return %cst{{.*}}, %pack
func.func @splat_is_packed_only_with_equal_padding(%p: tensor<2x3xi8>, %v: i8) -> (tensor<2x3xi8>, tensor<2x3xi8>) {
  %nine = arith.constant 9 : i8
  %a = arith.constant dense<9> : tensor<5xi8>
  %0 = linalg.pack %a padding_value(%nine : i8) inner_dims_pos = [0] inner_tiles = [3] into %p : tensor<5xi8> -> tensor<2x3xi8>
  %1 = linalg.pack %a padding_value(%v : i8) inner_dims_pos = [0] inner_tiles = [3] into %p : tensor<5xi8> -> tensor<2x3xi8>
  return %0, %1 : tensor<2x3xi8>, tensor<2x3xi8>
}

// CHECK-LABEL: func @unpack_takes_in_a_cast_and_a_slice
// CHECK-NEXT: %[[DEST:.*]] = tensor.extract_slice %arg1[0] [5] [1]
// CHECK-NEXT: linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %[[DEST]] : tensor<2x3xi8> -> tensor<5xi8>
func.func @unpack_takes_in_a_cast_and_a_slice(%p: tensor<2x3xi8>, %b: tensor<6xi8>) -> tensor<5xi8> {
  %three = arith.constant 3 : index
  %0 = tensor.cast %p : tensor<2x3xi8> to tensor<?x?xi8>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [%three] into %b : tensor<?x?xi8> -> tensor<6xi8>
  %2 = tensor.extract_slice %1[0] [5] [1] : tensor<6xi8> to tensor<5xi8>
  return %2 : tensor<5xi8>
}

// CHECK-LABEL: func @slice_that_may_cut_an_untiled_dimension_stays
// CHECK-NEXT: linalg.unpack
// CHECK-NEXT: tensor.extract_slice
func.func @slice_that_may_cut_an_untiled_dimension_stays(%p: tensor<?x2x3xi8>, %b: tensor<?x6xi8>, %n: index)
    -> tensor<?x5xi8> {
  %0 = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [3] into %b : tensor<?x2x3xi8> -> tensor<?x6xi8>
  %1 = tensor.extract_slice %0[0, 0] [%n, 5] [1, 1] : tensor<?x6xi8> to tensor<?x5xi8>
  return %1 : tensor<?x5xi8>
}

// CHECK-LABEL: func @copy_of_unranked_buffers_stays
// CHECK-NEXT: memref.cast
// CHECK-NEXT: linalg.copy
func.func @copy_of_unranked_buffers_stays(%a: memref<4xi8>, %b: memref<*xi8>) {
  %0 = memref.cast %a : memref<4xi8> to memref<*xi8>
  linalg.copy ins(%0 : memref<*xi8>) outs(%b : memref<*xi8>)
  return
}
