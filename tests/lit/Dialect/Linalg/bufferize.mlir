// RUN: mlopt %s --linalg-bufferize --verify-semantics | FileCheck %s

#each = affine_map<(i) -> (i)>

// The buffers come in the order of the results. Only the init that is read is copied.
// CHECK-LABEL: func @two_results(
// CHECK:         %[[SUMS:.*]] = memref.alloc() {{.*}} : memref<3xi32>
// CHECK:         %[[WIDE:.*]] = memref.alloc() {{.*}} : memref<3xi64>
// CHECK:         memref.copy %{{.*}}, %[[SUMS]]
// CHECK-NOT:     memref.copy
// CHECK:         linalg.generic {{.*}} outs(%[[SUMS]], %[[WIDE]] :
func.func @two_results(%a: tensor<3xi32>, %b: tensor<3xi64>) -> (tensor<3xi32>, tensor<3xi64>) {
  %r:2 = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a : tensor<3xi32>) outs(%a, %b : tensor<3xi32>, tensor<3xi64>) {
  ^bb0(%in: i32, %so_far: i32, %unread: i64):
    %sum = arith.addi %in, %so_far : i32
    %wide = arith.extsi %in : i32 to i64
    linalg.yield %sum, %wide : i32, i64
  } -> (tensor<3xi32>, tensor<3xi64>)
  return %r#0, %r#1 : tensor<3xi32>, tensor<3xi64>
}
