// A buffer stays in its memory space, so values that meet must be in one.
// RUN: mlopt %s --split-input-file --verify-diagnostics --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" | FileCheck %s

// CHECK-LABEL: func @copies_and_joins(
// CHECK:         %[[COPY:.*]] = memref.alloc() {{.*}} : memref<4xi8, 1>
// CHECK-NEXT:    memref.copy %arg0, %[[COPY]]
// CHECK:         scf.if %arg3 -> (memref<4xi8, strided<[?], offset: ?>, 1>)
// CHECK:         memref.alloc() {{.*}} : memref<6xi8, 1>
// CHECK:         memref.cast {{.*}} to memref<*xi8, 1>
// CHECK:         memref.alloc() {{.*}} : memref<4xi8, 2>
func.func @copies_and_joins(%m: memref<4xi8, strided<[2]>, 1>, %x: i8, %i: index, %c: i1) -> (index, tensor<4xi8>) {
  %t = bufferization.to_tensor %m restrict : memref<4xi8, strided<[2]>, 1> to tensor<4xi8>
  %new = tensor.insert %x into %t[%i] : tensor<4xi8>
  %either = scf.if %c -> tensor<4xi8> {
    scf.yield %t : tensor<4xi8>
  } else {
    scf.yield %new : tensor<4xi8>
  }
  %padded = tensor.pad %either low[1] high[1] {
  ^bb0(%j: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<6xi8>
  %unranked = tensor.cast %padded : tensor<6xi8> to tensor<*xi8>
  %moved = bufferization.alloc_tensor() copy(%t) {memory_space = 2} : tensor<4xi8>
  %rank = tensor.rank %unranked : tensor<*xi8>
  return %rank, %moved : index, tensor<4xi8>
}

// -----

func.func @branches(%t: tensor<i8>, %c: i1) {
  %far = bufferization.alloc_tensor() {memory_space = 1} : tensor<i8>
  // expected-error @+1 {{inconsistent memory space on then/else branches}}
  %r = scf.if %c -> tensor<i8> {
    scf.yield %t : tensor<i8>
  } else {
    scf.yield %far : tensor<i8>
  }
  return
}

// -----

// expected-error @+1 {{op incoming operands of block argument have inconsistent memory spaces}}
func.func @blocks(%t: tensor<i8>, %c: i1) {
  %far = bufferization.alloc_tensor() {memory_space = 1} : tensor<i8>
  cf.cond_br %c, ^join(%t : tensor<i8>), ^join(%far : tensor<i8>)
^join(%either: tensor<i8>):
  return
}

// -----

func.func @trips(%t: tensor<i8>, %n: index) {
  // expected-error @+1 {{op init_arg and yielded value bufferize to inconsistent memory spaces}}
  %r = scf.for %i = %n to %n step %n iter_args(%old = %t) -> tensor<i8> {
    %far = bufferization.alloc_tensor() {memory_space = 1} : tensor<i8>
    scf.yield %far : tensor<i8>
  }
  return
}

// -----

// expected-error @+1 {{op could not infer buffer type of block argument}}
func.func @no_branch_leads_here() {
  return
^dead(%t: tensor<i8>):
  return
}
