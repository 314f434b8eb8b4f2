// RUN: mlopt %s --eliminate-empty-tensors | FileCheck %s

!t = tensor<4xi32>
!m = memref<4xi32>

func.func private @fill(%t: !t, %x: i32) -> !t {
  %r = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @through_a_call(
// CHECK:         %[[PART:.*]] = tensor.extract_slice %arg0[4]
// CHECK:         call @fill(%[[PART]],
func.func @through_a_call(%whole: tensor<8xi32>, %x: i32) -> tensor<8xi32> {
  %e = tensor.empty() : !t
  %f = call @fill(%e, %x) : (!t, i32) -> !t
  %r = tensor.insert_slice %f into %whole[4] [4] [1] : !t into tensor<8xi32>
  return %r : tensor<8xi32>
}

// CHECK-LABEL: func @into_a_tensor(
// CHECK:         linalg.fill {{.*}} outs(%arg0 :
func.func @into_a_tensor(%t: !t, %x: i32) -> !t {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %r = bufferization.materialize_in_destination %f in %t : (!t, !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @source_is_read_afterwards(
// CHECK:         bufferization.to_tensor %arg0 restrict writable
func.func @source_is_read_afterwards(%m: !m, %x: i32, %i: index) -> i32 {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  %y = tensor.extract %f[%i] : !t
  return %y : i32
}

// In each of the rest, computing in the memref would change what it holds, or what is read.

// CHECK-LABEL: func @source_is_written_afterwards(
// CHECK-NOT:     bufferization.to_tensor
func.func @source_is_written_afterwards(%m: !m, %x: i32, %y: i32, %i: index) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  %g = tensor.insert %y into %f[%i] : !t
  return
}

// CHECK-LABEL: func @memref_changes_before_the_source_is_read(
// CHECK-NOT:     bufferization.to_tensor
func.func @memref_changes_before_the_source_is_read(%m: !m, %x: i32, %y: i32, %i: index) -> i32 {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  memref.store %y, %m[%i] : !m
  %z = tensor.extract %f[%i] : !t
  return %z : i32
}

// CHECK-LABEL: func @memref_is_read_first(
// CHECK-NOT:     bufferization.to_tensor
func.func @memref_is_read_first(%m: !m, %x: i32, %i: index) -> i32 {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %old = memref.load %m[%i] : !m
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  return %old : i32
}

// CHECK-LABEL: func @memref_is_not_restrict(
// CHECK-NOT:     bufferization.to_tensor
func.func @memref_is_not_restrict(%m: !m, %x: i32) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in writable %m : (!t, !m) -> ()
  return
}

// The place is known only after the region that fills the tensor.
// CHECK-LABEL: func @offset_comes_too_late(
// CHECK-NOT:     tensor.extract_slice
func.func @offset_comes_too_late(%whole: tensor<8xi32>, %x: i32, %offset: memref<index>) -> tensor<8xi32> {
  %e = tensor.empty() : !t
  %f = scf.execute_region -> !t {
    %filled = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
    scf.yield %filled : !t
  }
  %at = memref.load %offset[] : memref<index>
  %r = tensor.insert_slice %f into %whole[%at] [4] [1] : !t into tensor<8xi32>
  return %r : tensor<8xi32>
}
