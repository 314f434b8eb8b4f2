// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t

// Each function gets the buffers and copies that it needs, and no others.

!t = tensor<4xi32>
!half = tensor<2xi32>
!m = memref<4xi32, strided<[?], offset: ?>>

// CHECK-LABEL: func @memref_read_again_in_the_next_trip(
// CHECK:         memref.alloc
func.func @memref_read_again_in_the_next_trip(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = bufferization.to_buffer %t read_only : !t to !m
  scf.for %i = %c0 to %c2 step %c1 {
    %old = memref.load %m[%c0] : !m
    vector.print %old : i32
    %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  }
  return
}

// CHECK-LABEL: func @memref_read_again_after_a_branch_back(
// CHECK:         memref.alloc
func.func @memref_read_again_after_a_branch_back(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %false = arith.constant false
  %m = bufferization.to_buffer %t read_only : !t to !m
  cf.br ^trip(%true : i1)
^trip(%again: i1):
  %old = memref.load %m[%c0] : !m
  vector.print %old : i32
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  cf.cond_br %again, ^trip(%false : i1), ^exit
^exit:
  return
}

// CHECK-LABEL: func @memref_read_once_in_a_region(
// CHECK-NOT:     memref.alloc
func.func @memref_read_once_in_a_region(%t: !t, %x: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %m = bufferization.to_buffer %t read_only : !t to !m
  scf.if %c {
    %old = memref.load %m[%c0] : !m
    vector.print %old : i32
    %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  }
  return
}

// CHECK-LABEL: func @memref_read_once_in_a_later_block(
// CHECK-NOT:     memref.alloc
func.func @memref_read_once_in_a_later_block(%t: !t, %x: i32) -> (i32, !t) {
  %c0 = arith.constant 0 : index
  %m = bufferization.to_buffer %t read_only : !t to !m
  cf.br ^later
^later:
  %old = memref.load %m[%c0] : !m
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  return %old, %new : i32, !t
}

// CHECK-LABEL: func @elementwise_into_a_cast_of_its_input(
// CHECK-NOT:     memref.alloc
func.func @elementwise_into_a_cast_of_its_input(%t: !t) -> tensor<?xi32> {
  %cast = tensor.cast %t : !t to tensor<?xi32>
  %r = linalg.add ins(%t, %t : !t, !t) outs(%cast : tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: func @elementwise_from_a_cast_of_its_init(
// CHECK-NOT:     memref.alloc
func.func @elementwise_from_a_cast_of_its_init(%t: !t) -> !t {
  %cast = tensor.cast %t : !t to tensor<?xi32>
  %r = linalg.add ins(%cast, %cast : tensor<?xi32>, tensor<?xi32>) outs(%t : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @one_op_reads_elsewhere_than_it_writes(
// CHECK:         memref.alloc
// CHECK-NOT:     memref.copy
func.func @one_op_reads_elsewhere_than_it_writes(%t: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.transpose ins(%t : tensor<2x2xi32>) outs(%t : tensor<2x2xi32>) permutation = [1, 0]
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: func @diagonal_keeps_the_rest(
// CHECK:         memref.copy
func.func @diagonal_keeps_the_rest(%t: tensor<2x2xi32>, %d: !half) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%d : !half) outs(%t : tensor<2x2xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<2x2xi32>
  return %r, %t : tensor<2x2xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: func @reduction_overwrites_all(
// CHECK:         memref.alloc
// CHECK-NOT:     memref.copy
func.func @reduction_overwrites_all(%t: !half, %d: tensor<2x1xi32>) -> (!half, !half) {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%d : tensor<2x1xi32>) outs(%t : !half) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !half
  return %r, %t : !half, !half
}

// CHECK-LABEL: func @empty_reduction_overwrites_nothing(
// CHECK:         memref.copy
func.func @empty_reduction_overwrites_nothing(%t: !half, %d: tensor<2x0xi32>) -> (!half, !half) {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%d : tensor<2x0xi32>) outs(%t : !half) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !half
  return %r, %t : !half, !half
}

// CHECK-LABEL: func @each_trip_replaces_the_same_part(
// CHECK:         %[[PART:.*]] = memref.subview %arg0
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[PART]] :
func.func @each_trip_replaces_the_same_part(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %part = tensor.extract_slice %t[%c1] [2] [1] : !t to !half
    %new = linalg.fill ins(%x : i32) outs(%part : !half) -> !half
    %r = tensor.insert_slice %new into %t[%c1] [2] [1] : !half into !t
    %first = tensor.extract %r[%c0] : !t
    vector.print %first : i32
  }
  return
}

// CHECK-LABEL: func @each_trip_replaces_another_part(
// CHECK:         %[[NEW:.*]] = memref.alloc() {{.*}} : memref<2xi32>
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[NEW]] :
func.func @each_trip_replaces_another_part(%t: !t, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %part = tensor.extract_slice %t[%i] [2] [1] : !t to !half
    %new = linalg.fill ins(%x : i32) outs(%part : !half) -> !half
    %r = tensor.insert_slice %new into %t[%i] [2] [1] : !half into !t
    %first = tensor.extract %r[%c0] : !t
    vector.print %first : i32
  }
  return
}

// CHECK-LABEL: func @only_the_slice_is_copied(
// CHECK:         memref.alloc() {{.*}} : memref<2xi32>
// CHECK-NEXT:    memref.copy
// CHECK-NOT:     memref.alloc
func.func @only_the_slice_is_copied(%t: !t, %x: i32) -> (!half, !t) {
  %c0 = arith.constant 0 : index
  %part = tensor.extract_slice %t[1] [2] [1] : !t to !half
  %new = tensor.insert %x into %part[%c0] : !half
  return %new, %t : !half, !t
}

// CHECK-LABEL: func @whole_insertion_needs_no_old_contents(
// CHECK:         memref.alloc
// CHECK-NOT:     memref.copy %arg0
func.func @whole_insertion_needs_no_old_contents(%t: !t, %new: !t) -> (!t, !t) {
  %r = tensor.insert_slice %new into %t[0] [4] [1] : !t into !t
  return %r, %t : !t, !t
}

func.func private @constant() -> !t {
  %t = arith.constant dense<[1, 2, 3, 4]> : !t
  return %t : !t
}

// CHECK-LABEL: func @callee_returns_a_constant(
// CHECK:         memref.copy
func.func @callee_returns_a_constant(%x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %t = call @constant() : () -> !t
  %new = tensor.insert %x into %t[%c0] : !t
  return %new : !t
}

func.func private @set(%t: !t, %x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %new = tensor.insert %x into %t[%c0] : !t
  return %new : !t
}

// CHECK-LABEL: func @callee_writes_its_argument(
// CHECK:         memref.copy
func.func @callee_writes_its_argument(%t: !t, %x: i32) -> (!t, !t) {
  %new = call @set(%t, %x) : (!t, i32) -> !t
  return %new, %t : !t, !t
}

func.func private @constant_in_the_end(%again: i1) -> !t {
  %false = arith.constant false
  %r = scf.if %again -> !t {
    %deeper = func.call @constant_in_the_end(%false) : (i1) -> !t
    scf.yield %deeper : !t
  } else {
    %t = arith.constant dense<[1, 2, 3, 4]> : !t
    scf.yield %t : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @recursive_callee_returns_a_constant(
// CHECK:         memref.copy
func.func @recursive_callee_returns_a_constant(%again: i1, %x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %t = call @constant_in_the_end(%again) : (i1) -> !t
  %new = tensor.insert %x into %t[%c0] : !t
  return %new : !t
}

// CHECK-LABEL: func @while_keeps_one_buffer(
// CHECK-NOT:     memref.alloc
func.func @while_keeps_one_buffer(%t: !t, %x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.while (%i = %c0, %a = %t) : (index, !t) -> (index, !t) {
    %more = arith.cmpi ult, %i, %c3 : index
    scf.condition(%more) %i, %a : index, !t
  } do {
  ^bb0(%j: index, %b: !t):
    %new = tensor.insert %x into %b[%j] : !t
    %next = arith.addi %j, %c1 : index
    scf.yield %next, %new : index, !t
  }
  return %r#1 : !t
}

// CHECK-LABEL: func @forall_writes_its_output(
// CHECK:         memref.copy %arg0
// CHECK:         scf.forall
func.func @forall_writes_its_output(%t: !t, %new: tensor<1xi32>) -> (!t, !t) {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> !t {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  return %r, %t : !t, !t
}

// CHECK-LABEL: func @forall_of_one_iteration_shares_nothing(
// CHECK-NOT:     memref.alloc
func.func @forall_of_one_iteration_shares_nothing(%t: !t, %x: i32) {
  scf.forall (%i) in (1) {
    %new = tensor.insert %x into %t[%i] : !t
    %y = tensor.extract %new[%i] : !t
  }
  return
}

// CHECK-LABEL: func @forall_of_two_iterations(
// CHECK:         scf.forall
// CHECK-NEXT:    memref.alloc
func.func @forall_of_two_iterations(%t: !t, %x: i32) {
  scf.forall (%i) in (2) {
    %new = tensor.insert %x into %t[%i] : !t
    %y = tensor.extract %new[%i] : !t
  }
  return
}

// CHECK-LABEL: func @inserts_of_one_iteration_swap_parts(
// CHECK:         memref.alloc
func.func @inserts_of_one_iteration_swap_parts(%t: !t) -> !t {
  %r = scf.forall (%i) in (1) shared_outs(%out = %t) -> !t {
    %low = tensor.extract_slice %out[0] [2] [1] : !t to !half
    %high = tensor.extract_slice %out[2] [2] [1] : !t to !half
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %low into %out[2] [2] [1] : !half into !t
      tensor.parallel_insert_slice %high into %out[0] [2] [1] : !half into !t
    }
  }
  return %r : !t
}

// CHECK-LABEL: func @materialized_onto_itself(
// CHECK-NOT:     memref.alloc
func.func @materialized_onto_itself(%t: !t) -> !t {
  %r = bufferization.materialize_in_destination %t in %t : (!t, !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @expansion_keeps_its_dynamic_size(
// CHECK:         memref.expand_shape {{.*}} into memref<?x2xi32,
func.func @expansion_keeps_its_dynamic_size(%t: !t) -> tensor<?x2xi32> {
  %vague = tensor.cast %t : !t to tensor<?xi32>
  %r = tensor.expand_shape %vague [[0, 1]] output_shape [2, 2] : tensor<?xi32> into tensor<?x2xi32>
  return %r : tensor<?x2xi32>
}
