// RUN: mlopt %s --ownership-based-buffer-deallocation | FileCheck %s
// RUN: mlopt %s --ownership-based-buffer-deallocation --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: mlopt %s --buffer-deallocation-pipeline=private-function-dynamic-ownership | FileCheck %s --check-prefix=DYNAMIC

!m = memref<4xi32>

// CHECK-LABEL: func private @returns_what_it_owns(
// CHECK-NOT:     scf.if
// CHECK-NOT:     bufferization.clone
func.func private @returns_what_it_owns() -> !m {
  %a = memref.alloc() : !m
  return %a : !m
}

// CHECK-LABEL: func private @returns_its_argument(
// CHECK:         bufferization.clone
// DYNAMIC-LABEL: func private @returns_its_argument(
// DYNAMIC-SAME:    -> (memref<4xi32>, i1)
// DYNAMIC:         return %arg0, %false
func.func private @returns_its_argument(%a: !m) -> !m {
  return %a : !m
}

// DYNAMIC-LABEL: func private @addressed(
// DYNAMIC-SAME:    -> memref<4xi32> {
// DYNAMIC-NEXT:    bufferization.clone
func.func private @addressed(%a: !m) -> !m {
  return %a : !m
}

func.func @takes_the_address() -> ((!m) -> !m) {
  %f = func.constant @addressed : (!m) -> !m
  return %f : (!m) -> !m
}

// CHECK-LABEL: func @one_buffer_passed_twice(
// CHECK:         %[[FLAGS:.*]]:2 = bufferization.dealloc
// CHECK-NEXT:    cf.br ^bb1(%alloc, %alloc, %[[FLAGS]]#0, %[[FLAGS]]#1 :
func.func @one_buffer_passed_twice() {
  %a = memref.alloc() : !m
  cf.br ^next(%a, %a : !m, !m)
^next(%x: !m, %y: !m):
  return
}

// CHECK-LABEL: func @arguments_are_retained_before_results(
// CHECK:         bufferization.dealloc {{.*}} retain (%arg0, %arg1, %alloc :
func.func @arguments_are_retained_before_results(%x: !m, %y: !m) {
  %a = memref.alloc() : !m
  cf.br ^next
^next:
  memref.copy %a, %y : !m to !m
  memref.copy %a, %x : !m to !m
  return
}

// CHECK-LABEL: func @mask_holds_one_op(
// CHECK:         vector.mask %arg1 { vector.transfer_read
// GENERIC:       "vector.mask"
// GENERIC-NEXT:    "vector.transfer_read"
func.func @mask_holds_one_op(%a: !m, %mask: vector<4xi1>, %i: index, %pad: i32) -> vector<4xi32> {
  %v = vector.mask %mask { vector.transfer_read %a[%i], %pad : !m, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  return %v : vector<4xi32>
}

// CHECK-LABEL: func @manual_free_checks_that_it_may(
// CHECK:         %[[FOREIGN:.*]] = arith.xori %false, %true
// CHECK-NEXT:    cf.assert %[[FOREIGN]], "expected that the block does not have ownership"
// CHECK-NEXT:    memref.dealloc
func.func @manual_free_checks_that_it_may() {
  %a = memref.alloc() {bufferization.manual_deallocation} : !m
  memref.dealloc %a {bufferization.manual_deallocation} : !m
  return
}

// CHECK-LABEL: func @region_yields_a_flag(
// CHECK:         scf.if %arg0 -> (memref<4xi32>, i1)
func.func @region_yields_a_flag(%c: i1, %lent: !m) {
  %r = scf.if %c -> !m {
    %a = memref.alloc() : !m
    scf.yield %a : !m
  } else {
    scf.yield %lent : !m
  }
  return
}
