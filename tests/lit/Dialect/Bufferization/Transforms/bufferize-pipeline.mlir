// RUN: mlopt %s --bufferize-pipeline --verify-semantics > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 14
// RUN: not grep -e warning %t
// RUN: mlopt %s --bufferize-pipeline=donate-arguments --verify-semantics | FileCheck %s --check-prefix=DONATE

// The count shows that there is no allocation or copy beyond those below.

!t = tensor<4x4xf32>

// CHECK: memref.global {{.*}} : memref<3x2xf32> = dense<{{..}}1.000000e+00, 4.000000e+00], [2.000000e+00, 5.000000e+00],

// The zeros are made again instead of copied, and the first product is freed as soon as it has been read.
// CHECK-LABEL: func @shared_fill(
// CHECK:         %[[FIRST:.*]] = memref.alloc()
// CHECK-NEXT:    linalg.fill
// CHECK-NEXT:    linalg.matmul
// CHECK-NEXT:    memref.alloc()
// CHECK-NEXT:    linalg.fill
// CHECK-NEXT:    linalg.matmul
// CHECK-NEXT:    memref.dealloc %[[FIRST]]
func.func @shared_fill(%a: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %square = linalg.matmul ins(%a, %a : !t, !t) outs(%zeros : !t) -> !t
  %cube = linalg.matmul ins(%square, %a : !t, !t) outs(%zeros : !t) -> !t
  return %cube : !t
}

// CHECK-LABEL: func @dying_input(
// CHECK:         %[[ONLY:.*]] = memref.alloc()
// CHECK:         ins(%arg0 : {{.*}}) outs(%[[ONLY]] :
// CHECK:         ins(%[[ONLY]] : {{.*}}) outs(%[[ONLY]] :
// DONATE-LABEL: func @dying_input(%arg0: memref<4x4xf32> {tf.aliasing_output = 0 : i32}) {
// DONATE-NOT:     memref.alloc
// DONATE:         return
func.func @dying_input(%a: !t) -> !t {
  %negated = arith.negf %a : !t
  %r = math.exp %negated : !t
  return %r : !t
}

// The body's argument is the caller's tensor in the first trip.
// CHECK-LABEL: func @argument_through_a_loop(
// CHECK:         %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    memref.copy %arg0, %[[NEW]]
// CHECK:         } do {
// CHECK-NEXT:      linalg.generic {{.*}} outs(%[[NEW]] :
func.func @argument_through_a_loop(%a: !t, %go: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %stop = arith.constant false
  %r = scf.while (%t = %a, %more = %go) : (!t, i1) -> !t {
    scf.condition(%more) %t : !t
  } do {
  ^bb0(%t: !t):
    %negated = arith.negf %t : !t
    scf.yield %negated, %stop : !t, i1
  }
  %x = tensor.extract %r[%c0, %c0] : !t
  return %x : f32
}

// CHECK-LABEL: func @sum_that_folds_to_the_argument(
// CHECK:         %[[NEW:.*]] = memref.alloc()
// CHECK:         memref.store %arg1, %[[NEW]]
func.func @sum_that_folds_to_the_argument(%a: tensor<4xi32>, %x: i32, %i: index) -> tensor<4xi32> {
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %sum = arith.addi %a, %zeros : tensor<4xi32>
  %r = tensor.insert %x into %sum[%i] : tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: func @concat_in_place(
// CHECK:         memref.alloc() {{.*}} : memref<8x4xf32>
func.func @concat_in_place(%a: !t) -> tensor<8x4xf32> {
  %top = math.sin %a : !t
  %bottom = math.cos %a : !t
  %r = tensor.concat dim(0) %top, %bottom : (!t, !t) -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}

// CHECK-LABEL: func @pad_in_place(
// CHECK:         memref.alloc() {{.*}} : memref<6x4xf32>
func.func @pad_in_place(%a: !t, %x: f32) -> tensor<6x4xf32> {
  %inner = math.sin %a : !t
  %r = tensor.pad %inner low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : !t to tensor<6x4xf32>
  return %r : tensor<6x4xf32>
}

// CHECK-LABEL: func @disjoint_rows(
// CHECK:         linalg.fill
func.func @disjoint_rows(%a: !t, %x: f32) -> (f32, f32) {
  %c3 = arith.constant 3 : index
  %first = tensor.extract_slice %a[0, 0] [1, 4] [1, 1] : !t to tensor<4xf32>
  %last = tensor.extract_slice %a[3, 0] [1, 4] [1, 1] : !t to tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%last : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %first[%c3] : tensor<4xf32>
  %new = tensor.extract %filled[%c3] : tensor<4xf32>
  return %old, %new : f32, f32
}

// CHECK-LABEL: func @transposed_weights(
// CHECK-NOT:     linalg.transpose
// CHECK:         return
func.func @transposed_weights(%i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %weights = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %empty = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%weights : tensor<2x3xf32>) outs(%empty : tensor<3x2xf32>) permutation = [1, 0]
  %x = tensor.extract %t[%i, %c0] : tensor<3x2xf32>
  return %x : f32
}

// The transpose cannot be in place. Its buffer is allocated once, and copied back in each trip.
// CHECK-LABEL: func @loop_needs_a_second_buffer(
// CHECK:         memref.alloc()
// CHECK-NEXT:    memref.copy %arg0
// CHECK-NEXT:    memref.alloc()
// CHECK-NEXT:    scf.for
// CHECK:           linalg.transpose
// CHECK:           memref.copy
// CHECK:         }
// CHECK:         memref.dealloc
func.func @loop_needs_a_second_buffer(%a: !t, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %a) -> !t {
    %marked = tensor.insert %x into %so_far[%c0, %c0] : !t
    %flipped = linalg.transpose ins(%marked : !t) outs(%marked : !t) permutation = [1, 0]
    scf.yield %flipped : !t
  }
  %y = tensor.extract %r[%c0, %c1] : !t
  return %y : f32
}

// A result must be the caller's to free, so the cache is cloned unless it is donated.
// CHECK-LABEL: func @update_a_cache(
// CHECK:         memref.alloc()
// CHECK:         memref.copy %arg0
// DONATE-LABEL: func @update_a_cache(%arg0: memref<4x4xf32> {tf.aliasing_output = 0 : i32}, %arg1: f32, %arg2: index) {
// DONATE-NEXT:    memref.store %arg1, %arg0
// DONATE-NEXT:    return
func.func @update_a_cache(%cache: !t, %x: f32, %i: index) -> !t {
  %r = tensor.insert %x into %cache[%i, %i] : !t
  return %r : !t
}
