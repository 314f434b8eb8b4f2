// A tiled loop among ops that are bufferized already.
// RUN: mlopt %s --gml-tiled-loop-bufferize | FileCheck %s

!t = tensor<?xi32>
!m = memref<?xi32>

// CHECK-LABEL: func @blank_allocation_is_not_copied(
// CHECK-COUNT-3: memref.alloc(
// CHECK-NOT:     memref.copy
// CHECK:         gml_st.loop
func.func @blank_allocation_is_not_copied(%n: index, %x: i32) -> (!t, !t) {
  %m = memref.alloc(%n) : !m
  %size = memref.dim %m, %n : !m
  %blank = bufferization.to_tensor %m : !m to !t
  %r:2 = gml_st.loop (%i) = (%n) to (%size) step (%n) outs (%a = %blank: !t, %b = %blank: !t) {
    gml_st.yield %a, %b : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// CHECK-LABEL: func @written_allocation_is(
// CHECK-COUNT-2: memref.copy %alloc,
// CHECK:         gml_st.loop
func.func @written_allocation_is(%n: index, %x: i32) -> (!t, !t) {
  %m = memref.alloc(%n) : !m
  memref.store %x, %m[%n] : !m
  %t = bufferization.to_tensor %m : !m to !t
  %r:2 = gml_st.loop (%i) = (%n) to (%n) step (%n) outs (%a = %t: !t, %b = %t: !t) {
    gml_st.yield %a, %b : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// CHECK-LABEL: func @only_a_writable_argument_is_updated(
// CHECK-NOT:     memref.copy %arg0
// CHECK:         memref.copy %arg1
// CHECK:         gml_st.loop {{.*}} outs (%{{.*}} = %arg0:
func.func @only_a_writable_argument_is_updated(%given: !m, %lent: !m, %n: index) -> (!t, !t) {
  %s = bufferization.to_tensor %given writable : !m to !t
  %t = bufferization.to_tensor %lent : !m to !t
  %r:2 = gml_st.loop (%i) = (%n) to (%n) step (%n) outs (%a = %s: !t, %b = %t: !t) {
    gml_st.yield %a, %b : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// CHECK-LABEL: func @only_a_memref_of_an_output_is_saved(
// CHECK:         gml_st.loop {{.*}} ins (%[[IN:.*]] = %arg0: {{.*}} outs (%[[OUT:.*]] = %arg1:
// CHECK:           %[[SAVED:.*]] = memref.alloc
// CHECK-NEXT:      memref.copy %[[OUT]], %[[SAVED]]
// CHECK-NEXT:      memref.store
// CHECK-NEXT:      memref.load %[[IN]]
// CHECK-NEXT:      memref.load %[[SAVED]]
func.func @only_a_memref_of_an_output_is_saved(%source: !m, %target: !m, %n: index, %x: i32) -> !t {
  %s = bufferization.to_tensor %source : !m to !t
  %t = bufferization.to_tensor %target writable : !m to !t
  %r = gml_st.loop (%i) = (%n) to (%n) step (%n) ins (%in = %s: !t) outs (%out = %t: !t) {
    %input = bufferization.to_buffer %in : !t to !m
    %old = bufferization.to_buffer %out : !t to !m
    %new = tensor.insert %x into %out[%i] : !t
    %y = memref.load %input[%i] : !m
    %z = memref.load %old[%i] : !m
    gml_st.yield %new : !t
  }
  return %r : !t
}

// Other iterations are writing to the rest.
// CHECK-LABEL: func @only_the_viewed_part_of_a_shared_output_is_saved(
// CHECK:         scf.forall
// CHECK:           memref.alloc(%{{.*}}) : memref<?xi32>
// CHECK:           memref.copy {{.*}} : memref<1xi32, {{.*}} to memref<1xi32,
// CHECK-NEXT:      memref.load
!one = memref<1xi32, strided<[1], offset: ?>>
func.func @only_the_viewed_part_of_a_shared_output_is_saved(%target: !m, %n: index) -> !t {
  %t = bufferization.to_tensor %target writable : !m to !t
  %r = gml_st.loop (%i) = (%n) to (%n) step (%n) outs (%out = %t: !t) {
    %all = scf.forall (%j) in (%n) shared_outs(%shared = %out) -> !t {
      %m = bufferization.to_buffer %shared : !t to !m
      %view = memref.subview %m[%j] [1] [1] : !m to !one
      %old = memref.load %view[%i] : !one
      scf.forall.in_parallel {}
    }
    gml_st.yield %all : !t
  }
  return %r : !t
}
