// RUN: mlopt %s --run | FileCheck %s --match-full-lines

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %blank = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %t padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %blank : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %r5 = vector.transfer_read %packed[%c0, %c0, %c0], %pad : tensor<2x2x2xi32>, vector<2x2x2xi32>
  // CHECK: ( ( ( 1, 2 ), ( 4, 5 ) ), ( ( 3, -1 ), ( 6, -1 ) ) )
  vector.print %r5 : vector<2x2x2xi32>
  %plain = tensor.empty() : tensor<2x3xi32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %plain : tensor<2x2x2xi32> -> tensor<2x3xi32>
  %r8 = vector.transfer_read %back[%c0, %c0], %pad : tensor<2x3xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
  vector.print %r8 : vector<2x3xi32>
  return
}
