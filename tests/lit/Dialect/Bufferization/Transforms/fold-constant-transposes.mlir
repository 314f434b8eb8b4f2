// RUN: mlopt %s --fold-constant-transposes --mlir-pass-statistics 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=COUNT < %t

// COUNT: (S) 8 num-folded

!wide = tensor<2x3xi8>
!tall = tensor<3x2xi8>
!square = tensor<2x2xi8>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>

// CHECK-LABEL: func @all_users_agree(
// CHECK-NEXT:    %[[T:.*]] = arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    return %[[T]], %[[T]], %[[EMPTY]]
func.func @all_users_agree(%init: !tall) -> (!tall, !tall, !tall) {
  %w = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !wide
  %e = tensor.empty() : !tall
  %a = linalg.transpose ins(%w : !wide) outs(%e : !tall) permutation = [1, 0]
  %b = linalg.generic {indexing_maps = [#ij, #ji], iterator_types = ["parallel", "parallel"]} ins(%w : !wide) outs(%init : !tall) {
  ^bb0(%in: i8, %out: i8):
    linalg.yield %in : i8
  } -> !tall
  return %a, %b, %e : !tall, !tall, !tall
}

// CHECK-LABEL: func @one_after_another(
// CHECK-NEXT:    %[[T:.*]] = arith.constant dense<{{\[\[}}[1], [4]], {{\[}}[2], [5]], {{\[}}[3], [6]]]>
// CHECK-NEXT:    return %[[T]]
func.func @one_after_another() -> tensor<3x2x1xi8> {
  %w = arith.constant dense<[[[1, 2, 3], [4, 5, 6]]]> : tensor<1x2x3xi8>
  %e = tensor.empty() : tensor<2x3x1xi8>
  %a = linalg.transpose ins(%w : tensor<1x2x3xi8>) outs(%e : tensor<2x3x1xi8>) permutation = [1, 2, 0]
  %f = tensor.empty() : tensor<3x2x1xi8>
  %b = linalg.transpose ins(%a : tensor<2x3x1xi8>) outs(%f : tensor<3x2x1xi8>) permutation = [1, 0, 2]
  return %b : tensor<3x2x1xi8>
}

// A splat takes no room, so another constant may have the same value.
// CHECK-LABEL: func @splats_and_resources(
// CHECK-COUNT-2: arith.constant dense<9> : tensor<3x2xi8>
// CHECK-NEXT:    arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi16>
// CHECK-NEXT:    arith.constant dense<{{\[}}[7, 9], [8, 0]]>
// CHECK-NEXT:    return
func.func @splats_and_resources(%init: !tall, %other: tensor<3x2xi16>, %s: !square) {
  %nines = arith.constant dense<9> : !wide
  %again = arith.constant dense<9> : !wide
  %blob = arith.constant dense_resource<own> : tensor<2x3xi16>
  %small = arith.constant dense<[[7, 8], [9, 0]]> : !square
  %a = linalg.transpose ins(%nines : !wide) outs(%init : !tall) permutation = [1, 0]
  %b = linalg.transpose ins(%again : !wide) outs(%init : !tall) permutation = [1, 0]
  %c = linalg.transpose ins(%blob : tensor<2x3xi16>) outs(%other : tensor<3x2xi16>) permutation = [1, 0]
  %d = linalg.transpose ins(%small : !square) outs(%s : !square) permutation = [1, 0]
  return
}

// CHECK-LABEL: func @original_would_stay(
// CHECK-COUNT-5: linalg.transpose
func.func @original_would_stay(%s: !square) -> !square {
  %returned = arith.constant dense<[[1, 0], [2, 0]]> : !square
  %a = linalg.transpose ins(%returned : !square) outs(%s : !square) permutation = [1, 0]
  %two_ways = arith.constant dense<[[2, 0], [3, 0]]> : !square
  %b = linalg.transpose ins(%two_ways : !square) outs(%s : !square) permutation = [1, 0]
  %c = linalg.transpose ins(%two_ways : !square) outs(%s : !square) permutation = [0, 1]
  %shared = arith.constant dense_resource<shared> : !square
  %flat = arith.constant dense_resource<shared> : tensor<4xi8>
  %d = linalg.transpose ins(%shared : !square) outs(%s : !square) permutation = [1, 0]
  %only_init = arith.constant dense<[[3, 0], [4, 0]]> : !square
  %e = linalg.transpose ins(%s : !square) outs(%only_init : !square) permutation = [1, 0]
  return %returned : !square
}

// CHECK-LABEL: func @contents_or_shape_unknown(
// CHECK:         linalg.transpose
// CHECK:         linalg.generic
func.func @contents_or_shape_unknown(%s: !square, %any: tensor<?x2xi8>) {
  %absent = arith.constant dense_resource<__elided__> : !square
  %a = linalg.transpose ins(%absent : !square) outs(%s : !square) permutation = [1, 0]
  %w = arith.constant dense<[[4, 0], [5, 0]]> : !square
  %b = linalg.generic {indexing_maps = [#ij, #ji], iterator_types = ["parallel", "parallel"]} ins(%w : !square) outs(%any : tensor<?x2xi8>) {
  ^bb0(%in: i8, %out: i8):
    linalg.yield %in : i8
  } -> tensor<?x2xi8>
  return
}

// CHECK-LABEL: func @more_than_a_transpose(
// CHECK-COUNT-3: linalg.generic
func.func @more_than_a_transpose(%s: !square) {
  %u = arith.constant dense<[[5, 0], [6, 0]]> : !square
  %prints = linalg.generic {indexing_maps = [#ij, #ji], iterator_types = ["parallel", "parallel"]} ins(%u : !square) outs(%s : !square) {
  ^bb0(%in: i8, %out: i8):
    vector.print %in : i8
    linalg.yield %in : i8
  } -> !square
  %v = arith.constant dense<[[6, 0], [7, 0]]> : !square
  %keeps = linalg.generic {indexing_maps = [#ij, #ji], iterator_types = ["parallel", "parallel"]} ins(%v : !square) outs(%s : !square) {
  ^bb0(%in: i8, %out: i8):
    linalg.yield %out : i8
  } -> !square
  %w = arith.constant dense<[[7, 0], [8, 0]]> : !square
  %diagonal = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, i)>, #ji], iterator_types = ["parallel", "parallel"]} ins(%w : !square) outs(%s : !square) {
  ^bb0(%in: i8, %out: i8):
    linalg.yield %in : i8
  } -> !square
  return
}

{-# dialect_resources: { builtin: { own: "0x02000000010002000300040005000600", shared: "0x0100000001020304" } } #-}
