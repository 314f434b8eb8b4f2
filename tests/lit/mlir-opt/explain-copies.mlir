// RUN: mlopt %s --split-input-file --one-shot-bufferize=bufferize-function-boundaries -o %t.plain
// RUN: mlopt %s --split-input-file --one-shot-bufferize=bufferize-function-boundaries --explain-copies -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: diff %t.plain %t

// CHECK:      1 copy of 32 B, for 1 cause
// CHECK:      1. 1 copy of 32 B: a write would destroy a tensor that is read later
// CHECK-NEXT:   remedy: move the read before the write
// CHECK:        32 B of memref<8xf32> in @conflict
// CHECK-NEXT:     defined {{.*}}explain-copies.mlir:21:21
// CHECK-NEXT:       func.func @conflict(%t: tensor<8xf32>
// CHECK-NEXT:       ^
// CHECK-NEXT:     written {{.*}}explain-copies.mlir:22:10
// CHECK-NEXT:       from net.py:20 (in torch/nn/functional.py:7)
// CHECK-NEXT:       %new = tensor.insert
// CHECK-NEXT:       ^
// CHECK-NEXT:     read {{.*}}explain-copies.mlir:23:10
// CHECK-NEXT:       %old = tensor.extract
// CHECK-NEXT:       ^
#stack = loc(callsite("torch/nn/functional.py":7:0 at callsite("net.py":20:0 at "export.py":3:0)))
func.func @conflict(%t: tensor<8xf32>, %x: f32, %i: index) -> (tensor<8xf32>, f32) {
  %new = tensor.insert %x into %t[%i] : tensor<8xf32> loc(#stack)
  %old = tensor.extract %t[%i] : tensor<8xf32>
  return %new, %old : tensor<8xf32>, f32
}

// -----

// CHECK: 4 copies of 1.4 KiB + 12 * arg2.dim0 B, for 4 causes
// CHECK: 1. 1 copy of 12 * arg2.dim0 B: the input already has this copy
// CHECK:   12 * arg2.dim0 B of memref<?x3xf32>
// CHECK-NEXT: copied
// CHECK: 2. 1 copy of 1.0 KiB: a filled tensor is written to while it is still needed
// CHECK-NEXT: try --choose-destinations
// CHECK: 3. 1 copy of 320 B: a write in a loop would destroy a tensor that the next trip reads
// CHECK:   320 B of memref<8xf32> over 10 trips in @ranked
// CHECK: 4. 1 copy of 64 B: a constant is written to
func.func @ranked(%t: tensor<8xf32>, %m: memref<?x3xf32>, %n: memref<?x3xf32>, %x: f32, %i: index)
    -> (tensor<16xf32>, tensor<256xf32>, tensor<256xf32>) {
  memref.copy %m, %n : memref<?x3xf32> to memref<?x3xf32>
  %ones = arith.constant dense<1.0> : tensor<16xf32>
  %a = tensor.insert %x into %ones[%i] : tensor<16xf32>
  %empty = tensor.empty() : tensor<256xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<256xf32>) -> tensor<256xf32>
  %b = tensor.insert %x into %filled[%i] : tensor<256xf32>
  affine.for %j = 0 to 10 {
    %c = tensor.insert %x into %t[%j] : tensor<8xf32>
    %y = tensor.extract %c[%i] : tensor<8xf32>
    vector.print %y : f32
  }
  return %a, %b, %filled : tensor<16xf32>, tensor<256xf32>, tensor<256xf32>
}

// -----

// CHECK: 1. 1 copy of 16 B: a buffer that was updated in place is copied onto itself
// CHECK: 2. 1 copy of 8 B: the source of tensor.insert_slice was not computed in place
// CHECK:      remedy: compute the source in a tensor.extract_slice of the same part of the destination
func.func @slices(%t: tensor<8xf32>, %other: tensor<2xf32>, %x: f32) -> tensor<8xf32> {
  %part = tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%part : tensor<4xf32>) -> tensor<4xf32>
  %u = tensor.insert_slice %filled into %t[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %v = tensor.insert_slice %other into %u[6] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %v : tensor<8xf32>
}

// -----

// CHECK: no copies
func.func @in_place(%t: tensor<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %new = tensor.insert %x into %t[%i] : tensor<8xf32>
  return %new : tensor<8xf32>
}
