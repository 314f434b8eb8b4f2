// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 3

// The count shows that there is no allocation or copy beyond those below.

!t = tensor<6xi32>

// CHECK-LABEL: func @for_in_place(
// CHECK:         scf.for %{{.*}} iter_args(%[[SO_FAR:.*]] = %arg0) -> (memref<6xi32>)
// CHECK-NEXT:      memref.store %arg1, %[[SO_FAR]]
func.func @for_in_place(%t: !t, %x: i32, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %t) -> !t {
    %new = tensor.insert %x into %so_far[%i] : !t
    scf.yield %new : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @for_reads_its_init(
// CHECK:         %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    memref.copy %arg0, %[[NEW]]
// CHECK-NEXT:    scf.for %{{.*}} iter_args(%{{.*}} = %[[NEW]])
// CHECK-NEXT:      memref.load %arg0
func.func @for_reads_its_init(%t: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %t) -> !t {
    %x = tensor.extract %t[%i] : !t
    %new = tensor.insert %x into %so_far[%n] : !t
    scf.yield %new : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @branches_exclude_each_other(
// CHECK:         scf.if
// CHECK-NEXT:      memref.store %arg1, %arg0
// CHECK-NEXT:      scf.yield %arg0
func.func @branches_exclude_each_other(%t: !t, %x: i32, %i: index, %c: i1) -> !t {
  %r = scf.if %c -> !t {
    %new = tensor.insert %x into %t[%i] : !t
    scf.yield %new : !t
  } else {
    scf.yield %t : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @forall_tiles(
// CHECK:         scf.forall (%[[I:.*]]) in (6) {
// CHECK-NEXT:      %[[TILE:.*]] = memref.subview %arg0[%[[I]]] [1] [1]
// CHECK-NEXT:      linalg.fill ins(%arg1 : i32) outs(%[[TILE]]
// CHECK:           memref.copy %[[TILE]]
// CHECK:         return %arg0
func.func @forall_tiles(%t: !t, %x: i32) -> !t {
  %r = scf.forall (%i) in (6) shared_outs(%shared = %t) -> !t {
    %tile = tensor.extract_slice %shared[%i] [1] [1] : !t to tensor<1xi32>
    %new = linalg.fill ins(%x : i32) outs(%tile : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %shared[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  return %r : !t
}

// CHECK-LABEL: func @execute_region(
// CHECK:         scf.execute_region -> memref<6xi32> {
// CHECK-NEXT:      memref.store %arg1, %arg0
func.func @execute_region(%t: !t, %x: i32, %i: index) -> !t {
  %r = scf.execute_region -> !t {
    %new = tensor.insert %x into %t[%i] : !t
    scf.yield %new : !t
  }
  return %r : !t
}
