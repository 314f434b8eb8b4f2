// RUN: mlopt %s --arith-bufferize --verify-semantics | FileCheck %s
// RUN: mlopt %s --arith-bufferize=alignment=32 | FileCheck %s --check-prefix=ALIGNED

// CHECK: memref.global "private" constant @__constant_2xi8 : memref<2xi8> = dense<[3, 9]>{{$}}
// ALIGNED: dense<[3, 9]> {alignment = 32 : i64}
// CHECK: %[[TABLE:.*]] = memref.get_global @__constant_2xi8
// CHECK: arith.select %arg1, %[[TABLE]], %{{.*}} : memref<2xi8>
func.func @constant_or_argument(%t: tensor<2xi8>, %c: i1) -> tensor<2xi8> {
  %table = arith.constant dense<[3, 9]> : tensor<2xi8>
  %r = arith.select %c, %table, %t : tensor<2xi8>
  return %r : tensor<2xi8>
}
