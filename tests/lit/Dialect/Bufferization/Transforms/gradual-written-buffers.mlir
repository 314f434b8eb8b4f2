// With no analysis, a buffer that is written must be one that no tensor stands for.
// RUN: mlopt %s --linalg-bufferize | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize=copy-before-write | FileCheck %s --check-prefix=EACH

!t = tensor<4xi8>
!m = memref<4xi8>

// CHECK-LABEL: func @only_use_of_a_new_result(
// CHECK-NOT:     memref.copy
// EACH-LABEL: func @only_use_of_a_new_result(
// EACH:         memref.copy
func.func @only_use_of_a_new_result(%t: !t, %x: i8, %i: index) -> !m {
  %filled = linalg.fill ins(%x : i8) outs(%t : !t) -> !t
  %m = bufferization.to_buffer %filled : !t to !m
  memref.store %x, %m[%i] : !m
  return %m : !m
}

// CHECK-LABEL: func @next_trip_needs_the_result_again(
// CHECK:         scf.for
// CHECK:           memref.copy
func.func @next_trip_needs_the_result_again(%t: !t, %x: i8, %n: index) {
  %filled = linalg.fill ins(%x : i8) outs(%t : !t) -> !t
  scf.for %i = %n to %n step %n {
    %m = bufferization.to_buffer %filled : !t to !m
    %old = memref.load %m[%n] : !m
    vector.print %old : i8
    memref.store %x, %m[%i] : !m
  }
  return
}

// EACH-LABEL: func @pinned_write_with_a_result(
// EACH:         %[[OWN:.*]] = memref.alloc
// EACH:         memref.copy %{{.*}}, %[[OWN]]
func.func @pinned_write_with_a_result(%s: !t, %t: !t) -> !t {
  %r = bufferization.materialize_in_destination %s in %t : (!t, !t) -> !t
  return %r : !t
}
