// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 1

// The count shows that there is no allocation or copy beyond those below.

// CHECK-LABEL: func @read_then_write(
// CHECK:         %[[V:.*]] = vector.transfer_read %arg0
// CHECK-NEXT:    vector.transfer_write %[[V]], %arg0
func.func @read_then_write(%t: tensor<8xf32>, %i: index, %j: index, %pad: f32) -> tensor<8xf32> {
  %v = vector.transfer_read %t[%i], %pad : tensor<8xf32>, vector<2xf32>
  %r = vector.transfer_write %v, %t[%j] : vector<2xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @write_of_everything_needs_no_copy(
// CHECK:         %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    vector.transfer_write %arg1, %[[NEW]]
func.func @write_of_everything_needs_no_copy(%t: tensor<8xf32>, %v: vector<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_write %v, %t[%c0] : vector<8xf32>, tensor<8xf32>
  return %r, %t : tensor<8xf32>, tensor<8xf32>
}
