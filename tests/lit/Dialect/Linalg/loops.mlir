// RUN: mlopt %s --convert-linalg-to-loops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @window
func.func @window(%signal: memref<?xf32>, %taps: memref<3xf32>, %out: memref<?xf32>) {
  // CHECK:      %[[N:.*]] = memref.dim %arg2, %c0
  // CHECK-NEXT: scf.for %arg3 = %c0 to %[[N]] step %c1 {
  // CHECK-NEXT:   scf.for %arg4 = %c0 to %c3 step %c1 {
  // CHECK-NEXT:     %0 = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%arg3, %arg4)
  // CHECK-NEXT:     %1 = memref.load %arg0[%0]
  // CHECK-NEXT:     %2 = memref.load %arg1[%arg4]
  // CHECK-NEXT:     %3 = memref.load %arg2[%arg3]
  // CHECK-NEXT:     %4 = arith.mulf %1, %2
  // CHECK-NEXT:     %5 = arith.addf %3, %4
  // CHECK-NEXT:     memref.store %5, %arg2[%arg3]
  linalg.conv_1d ins(%signal, %taps : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}

// CHECK-LABEL: func @index_becomes_the_counter
func.func @index_becomes_the_counter(%out: memref<5xindex>) {
  // CHECK:      scf.for %arg1 = %c0 to %c5
  // CHECK-NEXT:   memref.store %arg1, %arg0[%arg1]
  linalg.map outs(%out : memref<5xindex>) (%init: index) {
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return
}

// CHECK-LABEL: func @no_loop_for_rank_zero_or_for_tensors
func.func @no_loop_for_rank_zero_or_for_tensors(%v: i8, %cell: memref<i8>, %t: tensor<4xi8>) -> tensor<4xi8> {
  // CHECK-NEXT: memref.store %arg0, %arg1[]
  linalg.fill ins(%v : i8) outs(%cell : memref<i8>)
  // CHECK-NEXT: linalg.fill
  %0 = linalg.fill ins(%v : i8) outs(%t : tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}
