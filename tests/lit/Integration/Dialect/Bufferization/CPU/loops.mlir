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

// CHECK: ( 0, 1, 3, 6 )
func.func private @prefix_sums(%t: !t) {
  %sums = affine.for %i = 1 to 4 iter_args(%so_far = %t) -> !t {
    %before = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %left = tensor.extract %so_far[%before] : !t
    %here = tensor.extract %so_far[%i] : !t
    %sum = arith.addi %left, %here : i32
    %next = tensor.insert %sum into %so_far[%i] : !t
    affine.yield %next : !t
  }
  call @show(%sums) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 70, 1, 70, 3 )
func.func private @even_trips(%t: !t, %x: i32) {
  %r = affine.for %i = 0 to 4 iter_args(%so_far = %t) -> !t {
    %next = affine.if affine_set<(i) : (i mod 2 == 0)>(%i) -> !t {
      %new = tensor.insert %x into %so_far[%i] : !t
      affine.yield %new : !t
    } else {
      affine.yield %so_far : !t
    }
    affine.yield %next : !t
  }
  call @show(%r) : (!t) -> ()
  return
}

// The second trip writes to what the first one yielded, which must not be the constant's own memory.
// CHECK-NEXT: ( 70, 1, 2, 3 )
// CHECK-NEXT: ( 5, 70, 7, 8 )
// CHECK-NEXT: ( 5, 6, 7, 8 )
func.func private @yields_a_constant(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %table = arith.constant dense<[5, 6, 7, 8]> : !t
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%so_far = %t) -> !t {
    %new = tensor.insert %x into %so_far[%i] : !t
    func.call @show(%new) : (!t) -> ()
    scf.yield %table : !t
  }
  call @show(%r) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 70, 70, 70, 70 )
// CHECK-NEXT: ( 70, 1, 2, 3 )
func.func private @trades_its_tensors(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %other = tensor.splat %x : !t
  %r:3 = scf.while (%i = %c0, %a = %t, %b = %other) : (index, !t, !t) -> (index, !t, !t) {
    %more = arith.cmpi ult, %i, %c1 : index
    scf.condition(%more) %i, %a, %b : index, !t, !t
  } do {
  ^bb0(%i: index, %a: !t, %b: !t):
    %new = tensor.insert %x into %a[%i] : !t
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %b, %new : index, !t, !t
  }
  call @show(%r#1) : (!t) -> ()
  call @show(%r#2) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 2, 3, 0, 1 )
func.func private @swaps_its_halves(%t: !t) {
  %r = scf.forall (%i) in (1) shared_outs(%shared = %t) -> !t {
    %left = tensor.extract_slice %shared[0] [2] [1] : !t to tensor<2xi32>
    %right = tensor.extract_slice %shared[2] [2] [1] : !t to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %right into %shared[0] [2] [1] : tensor<2xi32> into !t
      tensor.parallel_insert_slice %left into %shared[2] [2] [1] : tensor<2xi32> into !t
    }
  }
  call @show(%r) : (!t) -> ()
  return
}

// Nothing reads the write, but on one buffer the iterations would race.
func.func private @dead_write_in_parallel(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  scf.forall (%i) in (2) {
    %unread = tensor.insert %x into %t[%c0] : !t
  }
  return
}

func.func @main() {
  %x = arith.constant 70 : i32
  %a = call @fresh() : () -> !t
  call @prefix_sums(%a) : (!t) -> ()
  %b = call @fresh() : () -> !t
  call @even_trips(%b, %x) : (!t, i32) -> ()
  %c = call @fresh() : () -> !t
  call @yields_a_constant(%c, %x) : (!t, i32) -> ()
  %d = call @fresh() : () -> !t
  call @trades_its_tensors(%d, %x) : (!t, i32) -> ()
  %e = call @fresh() : () -> !t
  call @swaps_its_halves(%e) : (!t) -> ()
  %f = call @fresh() : () -> !t
  call @dead_write_in_parallel(%f, %x) : (!t, i32) -> ()
  return
}
