// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @missing_size() {
  // expected-error @+1 {{incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = bufferization.alloc_tensor() : tensor<2x?xi8>
  return
}

// -----

func.func @copy_and_size(%t: tensor<?xi8>, %n: index) {
  // expected-error @+1 {{dynamic sizes not needed when copying a tensor}}
  %0 = bufferization.alloc_tensor(%n) copy(%t) : tensor<?xi8>
  return
}

// -----

func.func @other_size(%t: tensor<2xi8>, %d: tensor<3xi8>) {
  // expected-error @+1 {{source/destination shapes are incompatible}}
  %0 = bufferization.materialize_in_destination %t in %d : (tensor<2xi8>, tensor<3xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @buffer_not_writable(%t: tensor<2xi8>, %d: memref<2xi8>) {
  // expected-error @+1 {{'writable' must be specified if and only if the destination is of memref type}}
  bufferization.materialize_in_destination %t in %d : (tensor<2xi8>, memref<2xi8>) -> ()
  return
}

// -----

func.func @other_shape(%m: memref<2xi8>) {
  // expected-error @+2 {{shapes do not match}}
  // expected-error @+1 {{failed to verify that specified tensor and buffer types match}}
  %0 = bufferization.to_tensor %m : memref<2xi8> to tensor<?xi8>
  return
}

// -----

func.func @spare_condition(%m: memref<2xi8>, %c: i1) {
  // expected-error @+1 {{must have the same number of conditions as memrefs to deallocate}}
  bufferization.dealloc (%m : memref<2xi8>) if (%c, %c)
  return
}
