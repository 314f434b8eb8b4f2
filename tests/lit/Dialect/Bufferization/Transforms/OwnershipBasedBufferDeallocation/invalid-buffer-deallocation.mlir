// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics --ownership-based-buffer-deallocation

func.func @unknown_user(%m: memref<4xi32>) {
  // expected-error @+1 {{ops with unknown memory side effects are not supported}}
  "demo.peek"(%m) : (memref<4xi32>) -> ()
  return
}

// -----

func.func @unexpanded_realloc(%m: memref<4xi32>) {
  // expected-error @+1 {{memory free side-effect on MemRef value not supported!}}
  %0 = memref.realloc %m : memref<4xi32> to memref<9xi32>
  return
}

// -----

func.func @stored_and_returned(%slot: memref<memref<4xi32>>) -> memref<4xi32> {
  %0 = memref.alloc() : memref<4xi32>
  memref.store %0, %slot[] : memref<memref<4xi32>>
  // expected-error @+1 {{cannot return a buffer whose handle is also stored in memory}}
  return %0 : memref<4xi32>
}

// -----

func.func @reduces_buffers(%n: index, %m: memref<4xi32>) {
  // expected-error @+1 {{All operations with attached regions need to implement the RegionBranchOpInterface.}}
  %0 = affine.parallel (%i) = (0) to (2) reduce ("assign") -> memref<4xi32> {
    affine.yield %m : memref<4xi32>
  }
  return
}
