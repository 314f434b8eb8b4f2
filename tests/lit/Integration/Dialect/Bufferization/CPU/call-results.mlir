// RUN: mlopt %s --run | FileCheck %s
// DEFINE: %{options} = bufferize-function-boundaries allow-return-allocs-from-loops
// RUN: mlopt %s --one-shot-bufferize="%{options}" --buffer-deallocation-pipeline --run | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize="%{options} analysis-heuristic=top-down" --run | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize="%{options} copy-before-write" --run | FileCheck %s
// RUN: mlopt %s --bufferize-pipeline --plan-memory --run | FileCheck %s

!t = tensor<4xi32>

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : !t, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func private @fresh() -> !t {
  %t = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    tensor.yield %n : i32
  } : !t
  return %t : !t
}

func.func private @twice() -> (!t, !t) {
  %t = call @fresh() : () -> !t
  return %t, %t : !t, !t
}

func.func private @same(%t: !t) -> !t {
  return %t : !t
}

func.func private @tail(%t: !t) -> tensor<2xi32> {
  %tail = tensor.extract_slice %t[2] [2] [1] : !t to tensor<2xi32>
  return %tail : tensor<2xi32>
}

func.func private @table() -> !t {
  %table = arith.constant dense<[5, 6, 7, 8]> : !t
  return %table : !t
}

func.func private @ranked_again(%t: tensor<*xi32>) -> !t {
  %ranked = tensor.cast %t : tensor<*xi32> to !t
  return %ranked : !t
}

func.func private @unranked(%t: !t) -> tensor<*xi32> {
  %unranked = tensor.cast %t : !t to tensor<*xi32>
  return %unranked : tensor<*xi32>
}

func.func private @count_down(%t: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %done -> !t {
    scf.yield %t : !t
  } else {
    %x = arith.constant 9 : i32
    %new = tensor.insert %x into %t[%n] : !t
    %less = arith.subi %n, %c1 : index
    %rest = func.call @count_down(%new, %less) : (!t, index) -> !t
    scf.yield %rest : !t
  }
  return %r : !t
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 70 : i32

  // CHECK:      ( 70, 1, 2, 3 )
  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %pair:2 = call @twice() : () -> (!t, !t)
  %first = tensor.insert %x into %pair#0[%c0] : !t
  call @show(%first) : (!t) -> ()
  call @show(%pair#1) : (!t) -> ()

  // CHECK-NEXT: ( 70, 1, 2, 3 )
  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %a = call @fresh() : () -> !t
  %same = call @same(%a) : (!t) -> !t
  %second = tensor.insert %x into %same[%c0] : !t
  call @show(%second) : (!t) -> ()
  call @show(%a) : (!t) -> ()

  // CHECK-NEXT: 70
  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %b = call @fresh() : () -> !t
  %tail = call @tail(%b) : (!t) -> tensor<2xi32>
  %third = tensor.insert %x into %tail[%c0] : tensor<2xi32>
  %written = tensor.extract %third[%c0] : tensor<2xi32>
  vector.print %written : i32
  call @show(%b) : (!t) -> ()

  // CHECK-NEXT: ( 70, 6, 7, 8 )
  // CHECK-NEXT: ( 5, 6, 7, 8 )
  %table = call @table() : () -> !t
  %fourth = tensor.insert %x into %table[%c0] : !t
  call @show(%fourth) : (!t) -> ()
  %again = call @table() : () -> !t
  call @show(%again) : (!t) -> ()

  // CHECK-NEXT: ( 70, 1, 2, 3 )
  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %c = call @fresh() : () -> !t
  %unranked = call @unranked(%c) : (!t) -> tensor<*xi32>
  %ranked = call @ranked_again(%unranked) : (tensor<*xi32>) -> !t
  %fifth = tensor.insert %x into %ranked[%c0] : !t
  call @show(%fifth) : (!t) -> ()
  call @show(%c) : (!t) -> ()

  // CHECK-NEXT: ( 0, 9, 9, 3 )
  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %d = call @fresh() : () -> !t
  %counted = call @count_down(%d, %c2) : (!t, index) -> !t
  call @show(%counted) : (!t) -> ()
  call @show(%d) : (!t) -> ()
  return
}
