// RUN: mlopt %s --resolve-ranked-shaped-type-result-dims | FileCheck %s

// CHECK-LABEL: func @expanded_buffer
// CHECK-NEXT:    return %arg1
func.func @expanded_buffer(%m: memref<?xi8>, %rows: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%rows, 8] : memref<?xi8> into memref<?x8xi8>
  %size = memref.dim %0, %c0 : memref<?x8xi8>
  return %size : index
}

// CHECK-LABEL: func @no_such_dimension
// CHECK:         tensor.dim %0, %c5
func.func @no_such_dimension(%n: index) -> index {
  %c5 = arith.constant 5 : index
  %0 = tensor.empty(%n) : tensor<?xi8>
  %size = tensor.dim %0, %c5 : tensor<?xi8>
  return %size : index
}

// CHECK-LABEL: func @shared_output
// CHECK:         scf.forall
// CHECK-NEXT:      tensor.dim %arg1, %c0
func.func @shared_output(%x: tensor<?xi8>, %y: tensor<?xi8>) -> tensor<?xi8> {
  %c0 = arith.constant 0 : index
  %0:2 = scf.forall (%i) in (2) shared_outs(%a = %x, %b = %y) -> (tensor<?xi8>, tensor<?xi8>) {
    %size = tensor.dim %b, %c0 : tensor<?xi8>
    vector.print %size : index
  }
  return %0#1 : tensor<?xi8>
}
