// Every buffer here belongs in space 1, which only the tensors' encodings name.
// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries use-encoding-for-memory-space" > %t
// RUN: FileCheck %s < %t
// RUN: not grep -e "xf32>" %t
// RUN: not mlopt %s --one-shot-bufferize="bufferize-function-boundaries must-infer-memory-space" 2>&1 | FileCheck %s --check-prefix=INFER

// INFER: error: could not infer memory space

!t = tensor<4xf32, 1>
!square = tensor<2x2xf32, 1>

// CHECK-LABEL: func @new_buffers(
// CHECK:         memref.get_global {{.*}} : memref<4xf32, 1>
// CHECK:         memref.alloc() {{.*}} : memref<4xf32, 1>
func.func @new_buffers(%x: f32, %i: index) -> (!t, !t, !t) {
  %constant = arith.constant dense<1.0> : !t
  %allocated = bufferization.alloc_tensor() : !t
  %splat = tensor.splat %x : !t
  return %constant, %allocated, %splat : !t, !t, !t
}

// CHECK-LABEL: func @reshapes(
// CHECK:         memref.reshape {{.*}} -> memref<4xf32, 1>
func.func @reshapes(%s: !square, %shape: tensor<1xindex>, %c: i1) -> (!t, !t) {
  %collapsed = tensor.collapse_shape %s [[0, 1]] : !square into !t
  %reshaped = tensor.reshape %s(%shape) : (!square, tensor<1xindex>) -> !t
  %either = scf.if %c -> !t {
    scf.yield %collapsed : !t
  } else {
    scf.yield %reshaped : !t
  }
  return %either, %reshaped : !t, !t
}
