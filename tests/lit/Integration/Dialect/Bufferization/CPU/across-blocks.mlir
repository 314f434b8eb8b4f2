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

// CHECK:      ( 70, 1, 2, 3 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func private @argument_written_in_a_later_block(%t: !t, %at: index, %x: i32) {
  cf.br ^later
^later:
  %new = tensor.insert %x into %t[%at] : !t
  call @show(%new) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 70, 1, 2, 3 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func private @read_nested_in_a_later_block(%t: !t, %at: index, %x: i32, %yes: i1) {
  %new = tensor.insert %x into %t[%at] : !t
  call @show(%new) : (!t) -> ()
  cf.br ^later
^later:
  scf.if %yes {
    func.call @show(%t) : (!t) -> ()
  }
  return
}

// The read comes first in the text, but the second trip runs it after the write.
// CHECK-NEXT: ( 0, 1, 2, 3 )
// CHECK-NEXT: ( 70, 1, 2, 3 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
// CHECK-NEXT: ( 0, 70, 2, 3 )
func.func private @loop_made_of_branches(%t: !t, %first: index, %x: i32) {
  %c1 = arith.constant 1 : index
  cf.br ^read(%first : index)
^read(%at: index):
  call @show(%t) : (!t) -> ()
  cf.br ^write
^write:
  %new = tensor.insert %x into %t[%at] : !t
  call @show(%new) : (!t) -> ()
  %again = arith.cmpi eq, %at, %first : index
  cf.cond_br %again, ^read(%c1 : index), ^done
^done:
  return
}

// CHECK-NEXT: ( 70, 1, 2, 3 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func private @one_block_as_both_successors(%t: !t, %at: index, %x: i32, %yes: i1) {
  %other = tensor.splat %x : !t
  cf.cond_br %yes, ^join(%t : !t), ^join(%other : !t)
^join(%either: !t):
  %new = tensor.insert %x into %either[%at] : !t
  call @show(%new) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 70, 1, 2, 3 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func private @result_of_a_switch(%t: !t, %at: index, %x: i32) {
  %either = scf.index_switch %at -> !t
  case 0 {
    scf.yield %t : !t
  }
  default {
    %other = tensor.splat %x : !t
    scf.yield %other : !t
  }
  %new = tensor.insert %x into %either[%at] : !t
  call @show(%new) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

func.func @main() {
  %at = arith.constant 0 : index
  %x = arith.constant 70 : i32
  %yes = arith.constant true
  %a = call @fresh() : () -> !t
  call @argument_written_in_a_later_block(%a, %at, %x) : (!t, index, i32) -> ()
  %b = call @fresh() : () -> !t
  call @read_nested_in_a_later_block(%b, %at, %x, %yes) : (!t, index, i32, i1) -> ()
  %c = call @fresh() : () -> !t
  call @loop_made_of_branches(%c, %at, %x) : (!t, index, i32) -> ()
  %d = call @fresh() : () -> !t
  call @one_block_as_both_successors(%d, %at, %x, %yes) : (!t, index, i32, i1) -> ()
  %e = call @fresh() : () -> !t
  call @result_of_a_switch(%e, %at, %x) : (!t, index, i32) -> ()
  return
}
