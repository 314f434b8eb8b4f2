// RUN: mlopt %s --run | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize=bufferize-function-boundaries --run | FileCheck %s

!t = tensor<4xi32>
!at = tensor<2x1xindex>

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : !t, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// CHECK:      ( 1, 80, 3, 70 )
// CHECK-NEXT: ( 1, 2, 3, 4 )
func.func private @destination_is_still_needed(%new: tensor<2x1xi32>, %at: !at, %t: !t) {
  %r = tensor.scatter %new into %t[%at] scatter_dims([0]) unique : (tensor<2x1xi32>, !t, !at) -> !t
  call @show(%r) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 1, 80, 3, 70 )
func.func private @operands_are_read_after_other_writes(%new: tensor<2xi32>, %at: tensor<2x1xi32>, %t: !t) {
  %zero = arith.constant 0 : i32
  %a = linalg.fill ins(%zero : i32) outs(%new : tensor<2xi32>) -> tensor<2xi32>
  %b = linalg.fill ins(%zero : i32) outs(%at : tensor<2x1xi32>) -> tensor<2x1xi32>
  %c = linalg.fill ins(%zero : i32) outs(%t : !t) -> !t
  %r = tensor.scatter %new into %t[%at] scatter_dims([0]) unique : (tensor<2xi32>, !t, tensor<2x1xi32>) -> !t
  call @show(%r) : (!t) -> ()
  return
}

// CHECK-NEXT: ( ( ( ( 1, 2 ) ), ( ( 4, 5 ) ) ), ( ( ( 3, 9 ) ), ( ( 6, 9 ) ) ) )
// CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
!packed = tensor<2x2x1x2xi32>
func.func private @pack_with_padding_and_back(%t: tensor<2x3xi32>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %e = tensor.empty() : !packed
  %p = linalg.pack %t padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [1, 2]
      into %e : tensor<2x3xi32> -> !packed
  %v = vector.transfer_read %p[%c0, %c0, %c0, %c0], %nine : !packed, vector<2x2x1x2xi32>
  vector.print %v : vector<2x2x1x2xi32>
  %f = tensor.empty() : tensor<2x3xi32>
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [1, 2]
      into %f : !packed -> tensor<2x3xi32>
  %w = vector.transfer_read %u[%c0, %c0], %nine : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %w : vector<2x3xi32>
  return
}

// CHECK-NEXT: ( ( 1, 2 ), ( 3, 4 ) )
func.func private @pack_of_whole_tiles(%t: !t) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %e = tensor.empty() : tensor<2x2xi32>
  %p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %e : !t -> tensor<2x2xi32>
  %v = vector.transfer_read %p[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : !t
  %column = arith.constant dense<[[70], [80]]> : tensor<2x1xi32>
  %at = arith.constant dense<[[3], [1]]> : !at
  call @destination_is_still_needed(%column, %at, %t) : (tensor<2x1xi32>, !at, !t) -> ()
  %row = arith.constant dense<[70, 80]> : tensor<2xi32>
  %narrow = arith.constant dense<[[3], [1]]> : tensor<2x1xi32>
  call @operands_are_read_after_other_writes(%row, %narrow, %t) : (tensor<2xi32>, tensor<2x1xi32>, !t) -> ()
  %matrix = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  call @pack_with_padding_and_back(%matrix) : (tensor<2x3xi32>) -> ()
  call @pack_of_whole_tiles(%t) : (!t) -> ()
  return
}
