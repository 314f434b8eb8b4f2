// RUN: mlopt %s --run | FileCheck %s --match-full-lines

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %padded = tensor.pad %t low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    %x = arith.index_cast %j : index to i32
    tensor.yield %x : i32
  } : tensor<2x3xi32> to tensor<3x4xi32>
  %r8 = vector.transfer_read %padded[%c0, %c0], %pad : tensor<3x4xi32>, vector<3x4xi32>
  // CHECK: ( ( 0, 1, 2, 3 ), ( 1, 2, 3, 3 ), ( 4, 5, 6, 3 ) )
  vector.print %r8 : vector<3x4xi32>
  %twice = tensor.concat dim(1) %t, %t : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x6xi32>
  %r10 = vector.transfer_read %twice[%c0, %c0], %pad : tensor<2x6xi32>, vector<2x6xi32>
  // CHECK-NEXT: ( ( 1, 2, 3, 1, 2, 3 ), ( 4, 5, 6, 4, 5, 6 ) )
  vector.print %r10 : vector<2x6xi32>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %picked = tensor.gather %t[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %r13 = vector.transfer_read %picked[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  // CHECK-NEXT: ( ( 3, 6 ), ( 1, 4 ) )
  vector.print %r13 : vector<2x2xi32>
  %new = arith.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xi32>
  %spread = tensor.scatter %new into %t[%columns] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  %r16 = vector.transfer_read %spread[%c0, %c0], %pad : tensor<2x3xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 30, 2, 10 ), ( 40, 5, 20 ) )
  vector.print %r16 : vector<2x3xi32>
  %shape = shape.shape_of %t : tensor<2x3xi32> -> tensor<2xindex>
  %other = shape.const_shape [5, 1, 3] : tensor<3xindex>
  %both = shape.broadcast %shape, %other : tensor<2xindex>, tensor<3xindex> -> tensor<3xindex>
  %r20 = shape.num_elements %both : tensor<3xindex> -> index
  // CHECK-NEXT: 30
  vector.print %r20 : index
  return
}
