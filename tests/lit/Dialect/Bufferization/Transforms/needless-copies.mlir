// RUN: mlopt %s --bufferize-pipeline --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs modify-public-functions" \
// RUN:   --verify-semantics -o %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=ONLY < %t

// ONLY-NOT: memref.{{alloc|copy}}
// ONLY:     func @reads_after_swap
// ONLY:     func @reshaped_twice
// ONLY-NOT: memref.{{alloc|copy}}

// Two functions that call each other only read their tensor.
func.func private @even(%t: tensor<4xi32>, %more: i1) -> i32 {
  %r = scf.if %more -> i32 {
    %x = func.call @odd(%t) : (tensor<4xi32>) -> i32
    scf.yield %x : i32
  } else {
    %c1 = arith.constant 1 : index
    %x = tensor.extract %t[%c1] : tensor<4xi32>
    scf.yield %x : i32
  }
  return %r : i32
}
func.func private @odd(%t: tensor<4xi32>) -> i32 {
  %false = arith.constant false
  %r = call @even(%t, %false) : (tensor<4xi32>, i1) -> i32
  return %r : i32
}
// CHECK-LABEL: func @reads_twice
func.func @reads_twice(%t: tensor<4xi32>, %more: i1) -> (i32, i32) {
  %a = call @even(%t, %more) : (tensor<4xi32>, i1) -> i32
  %b = call @odd(%t) : (tensor<4xi32>) -> i32
  return %a, %b : i32, i32
}

// The recursion swaps its tensors, so it may write to either, and the one that is read later is copied.
func.func private @swap(%a: tensor<4xi32>, %b: tensor<4xi32>, %more: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.if %more -> i32 {
    %false = arith.constant false
    %x = func.call @swap(%b, %a, %false) : (tensor<4xi32>, tensor<4xi32>, i1) -> i32
    scf.yield %x : i32
  } else {
    %mark = arith.constant 77 : i32
    %new = tensor.insert %mark into %a[%c0] : tensor<4xi32>
    %x = func.call @odd(%new) : (tensor<4xi32>) -> i32
    scf.yield %x : i32
  }
  return %r : i32
}
// CHECK-LABEL: func @reads_after_swap
// CHECK:         memref.alloc
// CHECK:         memref.copy %arg1
func.func @reads_after_swap(%a: tensor<4xi32>, %b: tensor<4xi32>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %r = call @swap(%a, %b, %true) : (tensor<4xi32>, tensor<4xi32>, i1) -> i32
  %x = tensor.extract %b[%c0] : tensor<4xi32>
  return %r, %x : i32, i32
}

// CHECK-LABEL: func @reshaped_twice
// CHECK:         %[[WHOLE:.*]] = memref.reinterpret_cast %arg1 to offset: [0], sizes: [2, 3], strides: [3, 1]
// CHECK:         outs(%[[WHOLE]]
func.func @reshaped_twice(%t: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %square = arith.mulf %t, %t : tensor<2x3xf32>
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

func.func @by_shape(%t: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %shape = arith.constant dense<[3, 2]> : tensor<2xindex>
  %square = arith.mulf %t, %t : tensor<2x3xf32>
  %r = tensor.reshape %square(%shape) : (tensor<2x3xf32>, tensor<2xindex>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
func.func @dynamic(%t: tensor<6x?xf32>) -> tensor<3x?xf32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c1 : tensor<6x?xf32>
  %square = arith.mulf %t, %t : tensor<6x?xf32>
  %split = tensor.expand_shape %square [[0, 1], [2]] output_shape [3, 2, %n] : tensor<6x?xf32> into tensor<3x2x?xf32>
  %r = tensor.collapse_shape %split [[0], [1, 2]] : tensor<3x2x?xf32> into tensor<3x?xf32>
  return %r : tensor<3x?xf32>
}
func.func @unit(%t: tensor<1x6xf32>) -> tensor<6xf32> {
  %square = arith.mulf %t, %t : tensor<1x6xf32>
  %r = tensor.extract_slice %square[0, 0][1, 6][1, 1] : tensor<1x6xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}

// A pinned result is computed in its argument: through a chain, over a fill, and in a loop.
// CHECK-LABEL: func @pinned_chain(%arg0: memref<4xf32> {tf.aliasing_output = 0 : i32}, %arg1: memref<4xf32>) {
// CHECK-COUNT-2: outs(%arg0
func.func @pinned_chain(%p: tensor<4xf32> {tf.aliasing_output = 0 : i32}, %g: tensor<4xf32>) -> tensor<4xf32> {
  %scaled = arith.mulf %p, %g : tensor<4xf32>
  %r = arith.subf %g, %scaled : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @pinned_product
// CHECK:         linalg.fill {{.*}} outs(%arg0
// CHECK:         linalg.matmul {{.*}} outs(%arg0
func.func @pinned_product(%old: tensor<2x2xf32> {tf.aliasing_output = 0 : i32}, %x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %r = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: func @pinned_cache({{.*}}) -> f32 {
// CHECK:         scf.for
// CHECK-NEXT:      memref.store %arg1, %arg0
func.func @pinned_cache(%cache: tensor<4xf32> {tf.aliasing_output = 1 : i32}, %x: f32) -> (f32, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %cache) -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  }
  return %x, %r : f32, tensor<4xf32>
}
