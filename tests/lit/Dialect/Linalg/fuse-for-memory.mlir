// RUN: mlopt %s --split-input-file --fuse-for-memory --verify-semantics | FileCheck %s

// A transpose goes into the matmul that reads it.
// CHECK-LABEL: func @transposed_weights
//   CHECK-NOT:   linalg.transpose
//       CHECK:   linalg.generic {{.*}}"reduction"]} ins(%arg0, %arg1 : tensor<4x32xf32>, tensor<48x32xf32>)
func.func @transposed_weights(%x: tensor<4x32xf32>, %w: tensor<48x32xf32>, %sum: tensor<4x48xf32>) -> tensor<4x48xf32> {
  %e = tensor.empty() : tensor<32x48xf32>
  %t = linalg.transpose ins(%w : tensor<48x32xf32>) outs(%e : tensor<32x48xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : tensor<4x32xf32>, tensor<32x48xf32>) outs(%sum : tensor<4x48xf32>) -> tensor<4x48xf32>
  return %r : tensor<4x48xf32>
}

// -----

// The matmul would compute each exponential 48 times.
// CHECK-LABEL: func @no_repeated_arithmetic
//       CHECK:   math.exp
//       CHECK:   linalg.matmul
func.func @no_repeated_arithmetic(%x: tensor<4x32xf32>, %w: tensor<32x48xf32>, %sum: tensor<4x48xf32>) -> tensor<4x48xf32> {
  %y = math.exp %x : tensor<4x32xf32>
  %r = linalg.matmul ins(%y, %w : tensor<4x32xf32>, tensor<32x48xf32>) outs(%sum : tensor<4x48xf32>) -> tensor<4x48xf32>
  return %r : tensor<4x48xf32>
}

// -----

// A widening cast goes into both readers, whatever the sizes.
// CHECK-LABEL: func @widening
//   CHECK-NOT:   tensor<?xf64>
// CHECK-COUNT-2: arith.extf
func.func @widening(%x: tensor<?xf32>, %a: tensor<f64>, %b: tensor<f64>) -> (tensor<f64>, tensor<f64>) {
  %wide = arith.extf %x : tensor<?xf32> to tensor<?xf64>
  %sum = linalg.reduce { arith.addf } ins(%wide : tensor<?xf64>) outs(%a : tensor<f64>) dimensions = [0]
  %max = linalg.reduce { arith.maximumf } ins(%wide : tensor<?xf64>) outs(%b : tensor<f64>) dimensions = [0]
  return %sum, %max : tensor<f64>, tensor<f64>
}

// -----

// Four heads share each matrix. The batch loop is split, and the copies never exist.
// CHECK-LABEL: func @shared_keys
//   CHECK-NOT:   tensor<8x16x16xf32>
//       CHECK:   ins(%{{.*}}, %arg1 : tensor<2x4x2x16xf32>, tensor<2x16x16xf32>)
func.func @shared_keys(%q: tensor<8x2x16xf32>, %k: tensor<2x16x16xf32>, %sum: tensor<8x2x16xf32>) -> tensor<8x2x16xf32> {
  %e = tensor.empty() : tensor<2x4x16x16xf32>
  %copies = linalg.broadcast ins(%k : tensor<2x16x16xf32>) outs(%e : tensor<2x4x16x16xf32>) dimensions = [1]
  %heads = tensor.collapse_shape %copies [[0, 1], [2], [3]] : tensor<2x4x16x16xf32> into tensor<8x16x16xf32>
  %r = linalg.batch_matmul ins(%q, %heads : tensor<8x2x16xf32>, tensor<8x16x16xf32>) outs(%sum : tensor<8x2x16xf32>) -> tensor<8x2x16xf32>
  return %r : tensor<8x2x16xf32>
}

// -----

// Without its loop of one trip, the window would be a plain loop, and run over all four elements.
// CHECK-LABEL: func @single_window
//       CHECK:   ins(%arg0, %arg1 : tensor<4xi32>, tensor<2xi32>)
func.func @single_window(%x: tensor<4xi32>, %w: tensor<2xi32>, %sum: tensor<1xi32>) -> tensor<1xi32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, k) -> (i * 3 + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x, %w : tensor<4xi32>, tensor<2xi32>) outs(%sum : tensor<1xi32>) {
  ^bb0(%in: i32, %unused: i32, %out: i32):
    %s = arith.addi %in, %out : i32
    linalg.yield %s : i32
  } -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// The store would change what a delayed read of %x sees.
// CHECK-LABEL: func @tensor_of_a_buffer
//       CHECK:   linalg.transpose
//       CHECK:   memref.store
func.func @tensor_of_a_buffer(%m: memref<8x8xf32>, %v: f32) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %x = bufferization.to_tensor %m restrict : memref<8x8xf32> to tensor<8x8xf32>
  %e = tensor.empty() : tensor<8x8xf32>
  %t = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%e : tensor<8x8xf32>) permutation = [1, 0]
  memref.store %v, %m[%c0, %c0] : memref<8x8xf32>
  %r = arith.addf %t, %t : tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
