// RUN: mlopt %s --run | FileCheck %s
// RUN: mlopt %s --canonicalize --run | FileCheck %s

!pair = tensor<2xi32>
!one = tensor<1xi32>

func.func @show(%t: !pair) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %left = tensor.extract %t[%c0] : !pair
  %right = tensor.extract %t[%c1] : !pair
  %c100 = arith.constant 100 : i32
  %high = arith.muli %left, %c100 : i32
  %both = arith.addi %high, %right : i32
  vector.print %both : i32
  return
}

// One trip, with two inserts for the second tensor listed around the one for the first.
// CHECK:      1130
// CHECK-NEXT: 2040
func.func @inserts_in_any_order(%t: !pair, %a: !one, %b: !one, %c: !one) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%first = %t, %second = %t) -> (!pair, !pair) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %second[0] [1] [1] : !one into !pair
      tensor.parallel_insert_slice %b into %first[1] [1] [1] : !one into !pair
      tensor.parallel_insert_slice %c into %second[1] [1] [1] : !one into !pair
    }
  }
  call @show(%r#0) : (!pair) -> ()
  call @show(%r#1) : (!pair) -> ()
  return
}

// CHECK-NEXT: 3030
// CHECK-NEXT: 2020
func.func @casts_keep_each_insert_with_its_tensor(%t: !pair, %a: !one, %b: !one) {
  %vague = tensor.cast %t : !pair to tensor<?xi32>
  %r:2 = scf.forall (%i) in (2) shared_outs(%first = %vague, %second = %vague) -> (tensor<?xi32>, tensor<?xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %second[%i] [1] [1] : !one into tensor<?xi32>
      tensor.parallel_insert_slice %b into %first[%i] [1] [1] : !one into tensor<?xi32>
    }
  }
  %x = tensor.cast %r#0 : tensor<?xi32> to !pair
  %y = tensor.cast %r#1 : tensor<?xi32> to !pair
  call @show(%x) : (!pair) -> ()
  call @show(%y) : (!pair) -> ()
  return
}

// The body gets the doubled value in both arguments: 1, 4, 16, 64.
// CHECK-NEXT: 64
func.func @if_result_forwarded_twice(%start: i32, %limit: i32) {
  %r:2 = scf.while (%x = %start) : (i32) -> (i32, i32) {
    %more = arith.cmpi slt, %x, %limit : i32
    %y = scf.if %more -> i32 {
      %doubled = arith.addi %x, %x : i32
      scf.yield %doubled : i32
    } else {
      scf.yield %x : i32
    }
    scf.condition(%more) %y, %y : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    scf.yield %sum : i32
  }
  vector.print %r#1 : i32
  return
}

// The type before the cast holds for the first trip only.
// CHECK-NEXT: 16
func.func @carried_tensor_grows(%t: !pair) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %vague = tensor.cast %t : !pair to tensor<?xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %vague) -> tensor<?xi32> {
    %twice = tensor.concat dim(0) %a, %a : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %twice : tensor<?xi32>
  }
  %size = tensor.dim %r, %c0 : tensor<?xi32>
  vector.print %size : index
  return
}

func.func @main() {
  %t = arith.constant dense<[11, 12]> : !pair
  %a = arith.constant dense<20> : !one
  %b = arith.constant dense<30> : !one
  %c = arith.constant dense<40> : !one
  %start = arith.constant 1 : i32
  %limit = arith.constant 50 : i32
  call @inserts_in_any_order(%t, %a, %b, %c) : (!pair, !one, !one, !one) -> ()
  call @casts_keep_each_insert_with_its_tensor(%t, %a, %b) : (!pair, !one, !one) -> ()
  call @if_result_forwarded_twice(%start, %limit) : (i32, i32) -> ()
  call @carried_tensor_grows(%t) : (!pair) -> ()
  return
}
