// A new buffer gets the old contents only if something needs them.
// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops copy-back-in-loops" --mlir-pass-statistics 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=COUNT < %t

// COUNT: (S) 5 num-tensor-out-of-place

!t = tensor<4xi8>
!half = tensor<2xi8>

// CHECK-LABEL: func @overwritten(
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    linalg.fill
func.func @overwritten(%t: !t, %x: i8) -> (!t, !t) {
  %r = linalg.fill ins(%x : i8) outs(%t : !t) -> !t
  return %r, %t : !t, !t
}

// CHECK-LABEL: func @view_is_overwritten(
// CHECK:         memref.alloc() {{.*}} : memref<2xi8>
// CHECK-NEXT:    linalg.fill
func.func @view_is_overwritten(%t: !t, %x: i8) -> (!half, !t) {
  %part = tensor.extract_slice %t[0] [2] [1] : !t to !half
  %r = linalg.fill ins(%x : i8) outs(%part : !half) -> !half
  return %r, %t : !half, !t
}

// CHECK-LABEL: func @view_is_read_through_another(
// CHECK:         %[[PART:.*]] = memref.subview %arg0
// CHECK-NEXT:    %[[COPY:.*]] = memref.alloc() {{.*}} : memref<2xi8>
// CHECK-NEXT:    memref.copy %[[PART]], %[[COPY]]
// CHECK:         memref.dim %[[PART]]
func.func @view_is_read_through_another(%t: !t, %x: i8, %i: index) -> (tensor<?xi8>, !t, index) {
  %part = tensor.extract_slice %t[0] [2] [1] : !t to !half
  %cast = tensor.cast %part : !half to tensor<?xi8>
  %r = tensor.insert %x into %cast[%i] : tensor<?xi8>
  %size = tensor.dim %part, %i : !half
  return %r, %t, %size : tensor<?xi8>, !t, index
}

// A reshape may have to copy its source, so that counts as a read.
// CHECK-LABEL: func @reshape_is_overwritten(
// CHECK:         memref.copy
// CHECK:         memref.copy
func.func @reshape_is_overwritten(%t: tensor<2x2xi8>, %x: i8) -> (!t, tensor<2x2xi8>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xi8> into !t
  %r = linalg.fill ins(%x : i8) outs(%flat : !t) -> !t
  return %r, %t : !t, tensor<2x2xi8>
}

// CHECK-LABEL: func @undefined(
// CHECK-NOT:     memref.copy
func.func @undefined(%x: i8, %i: index) -> (!t, !t) {
  %e = tensor.empty() : !t
  %a = tensor.insert %x into %e[%i] : !t
  %b = tensor.insert %x into %e[%i] : !t
  return %a, %b : !t, !t
}

// The program never writes to its arguments, so copying back may do that only to one that is donated.
// CHECK-LABEL: func @loop_copies_back(
// CHECK-NEXT:    %[[OWN:.*]] = memref.alloc
// CHECK-NEXT:    memref.copy %arg0, %[[OWN]]
// CHECK-NEXT:    scf.for {{.*}} iter_args(%[[A:[^ ]*]] = %[[OWN]], %[[B:[^ ]*]] = %arg1)
// CHECK:           memref.copy %{{.*}}, %[[A]]
// CHECK:           memref.copy %{{.*}}, %[[B]]
func.func @loop_copies_back(%kept: !t, %given: !t {bufferization.writable = true}, %x: i8, %n: index) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %kept, %b = %given) -> (!t, !t) {
    %first = tensor.splat %x : !t
    %second = tensor.splat %x : !t
    scf.yield %first, %second : !t, !t
  }
  return
}

// Its size changes, so the loop cannot keep it in one buffer. What it starts from has another layout.
// CHECK-LABEL: func @loop_of_two_layouts(
// CHECK:         scf.for {{.*}} -> (memref<?xi8, strided<[?], offset: ?>>, memref<?xi8, strided<[?], offset: ?>>)
!any = tensor<?xi8>
func.func @loop_of_two_layouts(%x: i8, %n: index) {
  %start = tensor.splat %x[%n] : !any
  %other = tensor.splat %x[%n] : !any
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %start, %b = %other) -> (!any, !any) {
    %rest = tensor.extract_slice %a[1] [%i] [1] : !any to !any
    %odd = tensor.extract_slice %b[0] [%i] [2] : !any to !any
    scf.yield %rest, %odd : !any, !any
  }
  return
}

// CHECK-LABEL: func @mask_yields_a_vector(
// CHECK-NEXT:    %[[READ:.*]] = vector.mask %arg1 { vector.transfer_read %arg0
// CHECK-NEXT:    vector.mask %arg1 { vector.transfer_write %[[READ]], %arg0
func.func @mask_yields_a_vector(%t: !t, %mask: vector<4xi1>, %x: i8, %i: index) -> !t {
  %v = vector.mask %mask { vector.transfer_read %t[%i], %x : !t, vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  %r = vector.mask %mask { vector.transfer_write %v, %t[%i] : vector<4xi8>, !t } : vector<4xi1> -> !t
  return %r : !t
}

// Nothing reads what they write, but two iterations still may not write to one buffer.
// CHECK-LABEL: func @race_that_nothing_reads(
// CHECK:         scf.forall
// CHECK-NEXT:      %[[OWN:.*]] = memref.alloc
// CHECK-NEXT:      linalg.fill {{.*}} outs(%[[OWN]] :
func.func @race_that_nothing_reads(%t: !t, %x: i8) {
  scf.forall (%i) in (2) {
    %r = linalg.fill ins(%x : i8) outs(%t : !t) -> !t
  }
  return
}

// CHECK-LABEL: func @iteration_inserts_all_that_it_updated(
// CHECK-NOT:     memref.alloc
func.func @iteration_inserts_all_that_it_updated(%t: !t, %x: i8) -> !t {
  %r = scf.forall (%i) in (1) shared_outs(%shared = %t) -> !t {
    %new = tensor.insert %x into %shared[%i] : !t
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %shared[0] [4] [1] : !t into !t
    }
  }
  return %r : !t
}
