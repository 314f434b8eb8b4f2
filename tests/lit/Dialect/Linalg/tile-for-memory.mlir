// RUN: mlopt %s --split-input-file --tile-for-memory=limit=2560 --verify-semantics | FileCheck %s

// The hidden layer exists for 16 columns at a time, and the trips are one loop.
// CHECK-LABEL: func @two_layers
//   CHECK-NOT:   tensor<32x64xf32>
//       CHECK:   scf.for {{.*}} -> (tensor<32x4xf32>)
//       CHECK:     linalg.matmul {{.*}} -> tensor<32x16xf32>
//       CHECK:     linalg.matmul {{.*}} -> tensor<32x4xf32>
//   CHECK-NOT:   linalg.matmul
func.func @two_layers(%x: tensor<32x4xf32>, %up: tensor<4x64xf32>, %down: tensor<64x4xf32>) -> tensor<32x4xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<32x64xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<32x64xf32>) -> tensor<32x64xf32>
  %hidden = linalg.matmul ins(%x, %up : tensor<32x4xf32>, tensor<4x64xf32>) outs(%z : tensor<32x64xf32>) -> tensor<32x64xf32>
  %f = tensor.empty() : tensor<32x4xf32>
  %o = linalg.fill ins(%zero : f32) outs(%f : tensor<32x4xf32>) -> tensor<32x4xf32>
  %r = linalg.matmul ins(%hidden, %down : tensor<32x64xf32>, tensor<64x4xf32>) outs(%o : tensor<32x4xf32>) -> tensor<32x4xf32>
  return %r : tensor<32x4xf32>
}

// -----

// Each trip hands the two elements that the next window needs on to it, and computes no exponential twice.
// CHECK-LABEL: func @halo
//       CHECK:   scf.for {{.*}} -> (tensor<f32>, tensor<2xf32>)
//       CHECK:     math.exp
//       CHECK:     tensor.concat dim(0) {{.*}} : (tensor<2xf32>, tensor<
//       CHECK:     linalg.conv_1d
func.func @halo(%x: tensor<4096xf32>, %taps: tensor<3xf32>, %bias: f32, %sum: tensor<f32>) -> tensor<f32> {
  %y = math.exp %x : tensor<4096xf32>
  %e = tensor.empty() : tensor<4094xf32>
  %b = linalg.fill ins(%bias : f32) outs(%e : tensor<4094xf32>) -> tensor<4094xf32>
  %c = linalg.conv_1d ins(%y, %taps : tensor<4096xf32>, tensor<3xf32>) outs(%b : tensor<4094xf32>) -> tensor<4094xf32>
  %r = linalg.reduce { arith.addf } ins(%c : tensor<4094xf32>) outs(%sum : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}

// -----

// A sum is cut along its outermost loop, and each tile knows its place.
// CHECK-LABEL: func @sum_in_order
//       CHECK:   scf.for {{.*}} iter_args(%[[SUM:.*]] = %arg0)
//       CHECK:     linalg.generic {{.*}} outs(%{{.*}} : tensor<8x64xi32>)
//       CHECK:       %[[ROW:.*]] = linalg.index 0
//       CHECK:       arith.addi %[[ROW]]
//       CHECK:     linalg.reduce {{.*}} outs(%[[SUM]] : tensor<i32>)
func.func @sum_in_order(%sum: tensor<i32>) -> tensor<i32> {
  %e = tensor.empty() : tensor<64x64xi32>
  %rows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%e : tensor<64x64xi32>) {
  ^bb0(%out: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    linalg.yield %n : i32
  } -> tensor<64x64xi32>
  %r = linalg.reduce { arith.addi } ins(%rows : tensor<64x64xi32>) outs(%sum : tensor<i32>) dimensions = [0, 1]
  return %r : tensor<i32>
}

// -----

// CHECK-LABEL: func @fits_already
//   CHECK-NOT:   scf.for
func.func @fits_already(%x: tensor<512xf32>, %sum: tensor<f32>) -> tensor<f32> {
  %y = math.exp %x : tensor<512xf32>
  %r = linalg.reduce { arith.addf } ins(%y : tensor<512xf32>) outs(%sum : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
