// Each function is a trap for a rewrite. What it prints must not depend on the passes.
// RUN: mlopt %s --run | FileCheck %s
// RUN: mlopt %s --cse --canonicalize --run | FileCheck %s

func.func @show(%t: tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<3xi32>, vector<3xi32>
  vector.print %v : vector<3xi32>
  return
}

func.func @masked_copies(%t: tensor<3xi32>, %u: tensor<3xi32>, %m: vector<3xi1>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -9 : i32
  %part = vector.transfer_read %t[%c0], %pad, %m : tensor<3xi32>, vector<3xi32>
  %all = vector.transfer_read %t[%c0], %pad : tensor<3xi32>, vector<3xi32>
  // CHECK: ( 1, -9, -9 )
  %0 = vector.transfer_write %part, %u[%c0] : vector<3xi32>, tensor<3xi32>
  call @show(%0) : (tensor<3xi32>) -> ()
  // CHECK-NEXT: ( 1, 50, 60 )
  %1 = vector.transfer_write %all, %u[%c0], %m : vector<3xi32>, tensor<3xi32>
  call @show(%1) : (tensor<3xi32>) -> ()
  // CHECK-NEXT: ( 1, 50, 60 )
  %2 = vector.mask %m { vector.transfer_write %all, %u[%c0] : vector<3xi32>, tensor<3xi32> } : vector<3xi1> -> tensor<3xi32>
  call @show(%2) : (tensor<3xi32>) -> ()
  return
}

func.func @masked_after_write(%t: tensor<3xi32>, %a: vector<3xi32>, %b: vector<3xi32>, %m: vector<3xi1>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -9 : i32
  %written = vector.transfer_write %a, %t[%c0] : vector<3xi32>, tensor<3xi32>
  // CHECK-NEXT: ( 4, -9, -9 )
  %0 = vector.mask %m { vector.transfer_read %written[%c0], %pad : tensor<3xi32>, vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  vector.print %0 : vector<3xi32>
  // CHECK-NEXT: ( 7, 5, 6 )
  %1 = vector.mask %m { vector.transfer_write %b, %written[%c0] : vector<3xi32>, tensor<3xi32> } : vector<3xi1> -> tensor<3xi32>
  call @show(%1) : (tensor<3xi32>) -> ()
  return
}

func.func @cast_under_mask(%t: tensor<3xi32>, %a: vector<3xi32>, %m: vector<3xi1>) {
  %c0 = arith.constant 0 : index
  %vague = tensor.cast %t : tensor<3xi32> to tensor<?xi32>
  %0 = vector.mask %m { vector.transfer_write %a, %vague[%c0] : vector<3xi32>, tensor<?xi32> } : vector<3xi1> -> tensor<?xi32>
  %1 = tensor.cast %0 : tensor<?xi32> to tensor<3xi32>
  // CHECK-NEXT: ( 4, 2, 3 )
  call @show(%1) : (tensor<3xi32>) -> ()
  return
}

func.func @reductions(%a: vector<3xi32>, %acc: vector<3xi32>, %m: vector<3xi1>) {
  // CHECK-NEXT: ( 11, 13, 15 )
  %0 = vector.multi_reduction <add>, %a, %acc [] : vector<3xi32> to vector<3xi32>
  vector.print %0 : vector<3xi32>
  // CHECK-NEXT: ( 11, 8, 9 )
  %1 = vector.mask %m { vector.multi_reduction <add>, %a, %acc [] : vector<3xi32> to vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  vector.print %1 : vector<3xi32>
  return
}

func.func @overlapping_slice(%a: vector<3xi32>, %b: vector<3xi32>, %wide: vector<6xi32>) {
  %0 = vector.insert_strided_slice %a, %wide {offsets = [0], strides = [1]} : vector<3xi32> into vector<6xi32>
  %1 = vector.insert_strided_slice %b, %0 {offsets = [2], strides = [1]} : vector<3xi32> into vector<6xi32>
  %2 = vector.extract_strided_slice %1 {offsets = [1], sizes = [2], strides = [1]} : vector<6xi32> to vector<2xi32>
  // CHECK-NEXT: ( 5, 7 )
  vector.print %2 : vector<2xi32>
  return
}

func.func @reshaped_broadcast(%column: vector<2x1xi32>) {
  %0 = vector.broadcast %column : vector<2x1xi32> to vector<3x2x1xi32>
  %1 = vector.shape_cast %0 : vector<3x2x1xi32> to vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 1 ), ( 2, 1, 2 ) )
  vector.print %1 : vector<2x3xi32>
  return
}

func.func @main() {
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %u = arith.constant dense<[40, 50, 60]> : tensor<3xi32>
  %a = arith.constant dense<[4, 5, 6]> : vector<3xi32>
  %b = arith.constant dense<[7, 8, 9]> : vector<3xi32>
  %wide = arith.constant dense<0> : vector<6xi32>
  %column = arith.constant dense<[[1], [2]]> : vector<2x1xi32>
  %m = vector.constant_mask [1] : vector<3xi1>
  call @masked_copies(%t, %u, %m) : (tensor<3xi32>, tensor<3xi32>, vector<3xi1>) -> ()
  call @masked_after_write(%t, %a, %b, %m) : (tensor<3xi32>, vector<3xi32>, vector<3xi32>, vector<3xi1>) -> ()
  call @cast_under_mask(%t, %a, %m) : (tensor<3xi32>, vector<3xi32>, vector<3xi1>) -> ()
  call @reductions(%a, %b, %m) : (vector<3xi32>, vector<3xi32>, vector<3xi1>) -> ()
  call @overlapping_slice(%a, %b, %wide) : (vector<3xi32>, vector<3xi32>, vector<6xi32>) -> ()
  call @reshaped_broadcast(%column) : (vector<2x1xi32>) -> ()
  return
}
