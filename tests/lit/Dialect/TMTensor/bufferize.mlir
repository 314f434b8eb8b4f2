// RUN: mlopt %s --bufferize-pipeline=donate-arguments | FileCheck %s --check-prefix=DONATED
// RUN: mlopt %s --bufferize-pipeline | FileCheck %s --check-prefix=KEPT

// DONATED-NOT:  memref.alloc
// DONATED:      %[[ROW:.*]] = memref.subview %arg0
// DONATED-NEXT: memref.copy %{{.*}}, %[[ROW]]
// DONATED-NOT:  memref.copy
// DONATED:      return{{$}}

// KEPT:         memref.copy %arg0, %[[COPY:.*]] : memref<16x8xf32> to
// KEPT:         return %[[COPY]]
func.func @assign(%cache: tensor<16x8xf32>, %at: tensor<1x1xi64>, %row: tensor<1x1x8xf32>) -> tensor<16x8xf32> {
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true)
      ins(%row, %at : tensor<1x1x8xf32>, tensor<1x1xi64>) outs(%cache : tensor<16x8xf32>) {
  ^bb0(%new: f32, %old: f32):
    tm_tensor.yield %new : f32
  } -> tensor<16x8xf32>
  return %r : tensor<16x8xf32>
}
