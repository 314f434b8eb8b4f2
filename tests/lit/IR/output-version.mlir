// RUN: mlopt %s --output-version=19 --split-input-file --verify-diagnostics | FileCheck %s --check-prefix=OLD
// RUN: mlopt %s --output-version=24 --split-input-file | FileCheck %s --check-prefix=NEW

func.func @f(%t: tensor<4xf32>, %i: index) -> (memref<4xf32>, index) {
  // OLD: memref.alloc() {alignment = 64 : i64}
  // NEW: memref.alloc() alignment = 64 :
  %m = memref.alloc() {alignment = 64} : memref<4xf32>
  // OLD: {{^ *}}memref.assume_alignment %alloc, 64
  // OLD: bufferization.to_tensor %alloc restrict : memref<4xf32>{{$}}
  %a = memref.assume_alignment %m, 64 : memref<4xf32>
  %u = bufferization.to_tensor %a restrict : memref<4xf32> to tensor<4xf32>
  // OLD: linalg.add ins
  // NEW: linalg.elementwise <add> ins
  %s = linalg.add ins(%t, %u : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  // OLD: bufferization.to_memref %{{.*}} : memref<4xf32>
  // NEW: bufferization.to_buffer
  %b = bufferization.to_buffer %s : tensor<4xf32> to memref<4xf32>
  // OLD: arith.divui %arg1, %arg1 : index
  // NEW: arith.divui %arg1, %arg1 exact : index
  %q = arith.divui %i, %i exact : index
  return %b, %q : memref<4xf32>, index
}

// -----

func.func @unsigned(%i: index) {
  // NEW: scf.for unsigned
  // expected-error @below {{'scf.for' op with unsigned comparison has no equivalent in MLIR 19}}
  scf.for unsigned %k = %i to %i step %i {
  }
  return
}

// -----

func.func @rounded(%x: f32) {
  // NEW: arith.addf %arg0, %arg0 upward
  // expected-error @below {{'arith.addf' op with a rounding mode has no equivalent in MLIR 19}}
  %y = arith.addf %x, %x upward : f32
  return
}
