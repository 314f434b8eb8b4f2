// RUN: mlopt %s --bufferize-pipeline --verify-semantics | FileCheck %s

// The caller's tensor is copied once. Each trip computes its last op in that copy.
// CHECK-LABEL: @while_product
// CHECK:         memref.copy %arg0, %[[STATE:.*]] :
// CHECK:         scf.while
// CHECK-NOT:       {{memref.alloc|memref.copy}}
// CHECK:         return %[[STATE]]
func.func @while_product(%x: tensor<2x2xi32>, %w: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  // The two regions take the tensor at different positions.
  %r:2 = scf.while (%i = %c0, %s = %x) : (i32, tensor<2x2xi32>) -> (tensor<2x2xi32>, i32) {
    %more = arith.cmpi slt, %i, %c3 : i32
    scf.condition(%more) %s, %i : tensor<2x2xi32>, i32
  } do {
  ^bb0(%s: tensor<2x2xi32>, %i: i32):
    %p = linalg.matmul ins(%s, %w : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
    %t = arith.addi %p, %w : tensor<2x2xi32>
    %next = arith.addi %i, %c1 : i32
    scf.yield %next, %t : i32, tensor<2x2xi32>
  }
  return %r#0 : tensor<2x2xi32>
}

// A product cannot overwrite its input, so it is copied back. Nothing is allocated in the loop.
// CHECK-LABEL: @do_while
// CHECK:         scf.while
// CHECK-NOT:       memref.alloc
// CHECK:           memref.copy %{{.*}}, %arg0
// CHECK-NOT:       {{memref.alloc|memref.copy}}
// CHECK:         return{{$}}
func.func @do_while(%x: tensor<2x2xi32> {tf.aliasing_output = 0 : i32}) -> tensor<2x2xi32> {
  %yes = arith.constant true
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %r:2 = scf.while (%s = %x, %more = %yes) : (tensor<2x2xi32>, i1) -> (tensor<2x2xi32>, i1) {
    %p = linalg.matmul ins(%s, %s : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
    %no = arith.xori %more, %yes : i1
    scf.condition(%more) %p, %no : tensor<2x2xi32>, i1
  } do {
  ^bb0(%s: tensor<2x2xi32>, %more: i1):
    scf.yield %s, %more : tensor<2x2xi32>, i1
  }
  return %r#0 : tensor<2x2xi32>
}

// CHECK-LABEL: @branch
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         return{{$}}
func.func @branch(%x: tensor<4xi32> {tf.aliasing_output = 0 : i32}, %y: tensor<4xi32>, %c: i1) -> tensor<4xi32> {
  %r = scf.if %c -> tensor<4xi32> {
    %a = arith.addi %x, %y : tensor<4xi32>
    scf.yield %a : tensor<4xi32>
  } else {
    %b = arith.muli %y, %y : tensor<4xi32>
    scf.yield %b : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @late_read
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         memref.load %arg0
// CHECK:         linalg.generic {{.*}} outs(%arg0
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @late_read(%x: tensor<4xi32> {tf.aliasing_output = 0 : i32}, %y: tensor<4xi32>) -> (tensor<4xi32>, i32) {
  %c1 = arith.constant 1 : index
  %new = arith.addi %x, %y : tensor<4xi32>
  %old = tensor.extract %x[%c1] : tensor<4xi32>
  return %new, %old : tensor<4xi32>, i32
}

// CHECK-LABEL: @concat
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         return{{$}}
func.func @concat(%x: tensor<4xi32> {tf.aliasing_output = 0 : i32}, %y: tensor<2xi32>) -> tensor<4xi32> {
  %a = arith.addi %y, %y : tensor<2xi32>
  %b = arith.muli %y, %y : tensor<2xi32>
  %r = tensor.concat dim(0) %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// A window that slides reads what it overwrites, so it needs a buffer between.
// CHECK-LABEL: @window
// CHECK:         %[[BETWEEN:.*]] = memref.alloc()
// CHECK:         memref.copy %[[BETWEEN]], %arg0
func.func @window(%x: tensor<4xi32> {tf.aliasing_output = 0 : i32}, %y: tensor<1xi32>) -> tensor<4xi32> {
  %rest = tensor.extract_slice %x[1] [3] [1] : tensor<4xi32> to tensor<3xi32>
  %r = tensor.concat dim(0) %rest, %y : (tensor<3xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
