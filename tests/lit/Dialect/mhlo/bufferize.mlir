// RUN: mlopt %s --run | FileCheck %s
// RUN: mlopt %s --hlo-one-shot-bufferize --convert-gml-st-to-scf --run | FileCheck %s
// RUN: mlopt %s --computeop-and-func-bufferize --gml-tiled-loop-bufferize --final-bufferize --verify-semantics > %t
// RUN: not grep -e "tensor<" -e mhlo %t
// RUN: mlopt %t --run | FileCheck %s

func.func private @show(%t: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<?x?xi32>, vector<2x3xi32>
  vector.print %v : vector<2x3xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 70 : i32
  %shape = arith.constant dense<[2, 3]> : tensor<2xi32>
  %digits = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]> : tensor<12xi32>
  %own = tensor.insert %x into %digits[%c0] : tensor<12xi32>

  // The operand has an offset and gaps.
  // CHECK: ( ( 1, 3, 5 ), ( 1, 3, 5 ) )
  %odd = tensor.extract_slice %own[1] [3] [2] : tensor<12xi32> to tensor<3xi32>
  %rows = "mhlo.dynamic_broadcast_in_dim"(%odd, %shape) {broadcast_dimensions = dense<1> : tensor<1xi64>}
      : (tensor<3xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  call @show(%rows) : (tensor<?x?xi32>) -> ()

  // The two rows of the view are one piece of memory.
  // CHECK-NEXT: ( ( 70, 3, 5 ), ( 1, 3, 5 ) )
  %written = tensor.insert %x into %rows[%c0, %c0] : tensor<?x?xi32>
  call @show(%written) : (tensor<?x?xi32>) -> ()

  // CHECK-NEXT: ( ( 70, 2, 4 ), ( 6, 8, 10 ) )
  %even = tensor.extract_slice %own[0] [6] [2] : tensor<12xi32> to tensor<6xi32>
  %folded = "mhlo.dynamic_reshape"(%even, %shape) : (tensor<6xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  call @show(%folded) : (tensor<?x?xi32>) -> ()

  // CHECK-NEXT: ( ( 70, 2, -1 ), ( 4, 6, -1 ) )
  %any = tensor.cast %even : tensor<6xi32> to tensor<*xi32>
  %tall = "mhlo.reshape"(%any) : (tensor<*xi32>) -> tensor<3x2xi32>
  %vague = tensor.cast %tall : tensor<3x2xi32> to tensor<?x?xi32>
  call @show(%vague) : (tensor<?x?xi32>) -> ()
  return
}
