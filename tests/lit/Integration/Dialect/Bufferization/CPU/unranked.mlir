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

!any = tensor<*xi32>

func.func private @overwrite_first(%t: !any) -> !t {
  %c0 = arith.constant 0 : index
  %x = arith.constant 70 : i32
  %ranked = tensor.cast %t : !any to !t
  %new = tensor.insert %x into %ranked[%c0] : !t
  return %new : !t
}

func.func private @flatten(%t: !any) -> !t {
  %shape = arith.constant dense<4> : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (!any, tensor<1xindex>) -> !t
  return %flat : !t
}

func.func @main() {
  // The callee writes to its argument, so the caller copies a tensor of unknown rank.
  // CHECK:      ( 70, 1, 2, 3 )
  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %t = call @fresh() : () -> !t
  %any = tensor.cast %t : !t to !any
  %new = call @overwrite_first(%any) : (!any) -> !t
  call @show(%new) : (!t) -> ()
  %old = call @flatten(%any) : (!any) -> !t
  call @show(%old) : (!t) -> ()

  // The unranked type hides that this slice has gaps.
  // CHECK-NEXT: ( 10, 30, 50, 70 )
  %tens = arith.constant dense<[0, 10, 20, 30, 40, 50, 60, 70]> : tensor<8xi32>
  %odd = tensor.extract_slice %tens[1] [4] [2] : tensor<8xi32> to !t
  %hidden = tensor.cast %odd : !t to !any
  %flat = call @flatten(%hidden) : (!any) -> !t
  call @show(%flat) : (!t) -> ()
  return
}
