// RUN: mlopt %s --one-shot-bufferize --run | FileCheck %s
// RUN: mlopt %s --eliminate-empty-tensors --one-shot-bufferize=analysis-heuristic=top-down --run | FileCheck %s
// RUN: mlopt %s --bufferize-pipeline --run | FileCheck %s

!t = tensor<2xi32>
!m = memref<2xi32>

func.func private @ones() -> !m {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : !m
  linalg.fill ins(%one : i32) outs(%m : !m)
  return %m : !m
}

// CHECK:      70
// CHECK-NEXT: 1
func.func private @not_writable(%at: index, %x: i32) {
  %m = call @ones() : () -> !m
  %t = bufferization.to_tensor %m restrict : !m to !t
  %new = tensor.insert %x into %t[%at] : !t
  %in_tensor = tensor.extract %new[%at] : !t
  %in_memref = memref.load %m[%at] : !m
  vector.print %in_tensor : i32
  vector.print %in_memref : i32
  return
}

// The memref is still in use when the tensor is written.
// CHECK-NEXT: 70
// CHECK-NEXT: 1
func.func private @lent_to_a_memref(%at: index, %x: i32) {
  %one = arith.constant 1 : i32
  %t = tensor.splat %one : !t
  %m = bufferization.to_buffer %t read_only : !t to !m
  %new = tensor.insert %x into %t[%at] : !t
  %in_tensor = tensor.extract %new[%at] : !t
  %in_memref = memref.load %m[%at] : !m
  vector.print %in_tensor : i32
  vector.print %in_memref : i32
  return
}

// The fill may not be computed in the memref, as that changes while the tensor is still needed.
// CHECK-NEXT: 70
func.func private @read_after_materializing(%at: index, %x: i32) {
  %zero = arith.constant 0 : i32
  %m = call @ones() : () -> !m
  %empty = tensor.empty() : !t
  %t = linalg.fill ins(%x : i32) outs(%empty : !t) -> !t
  bufferization.materialize_in_destination %t in restrict writable %m : (!t, !m) -> ()
  memref.store %zero, %m[%at] : !m
  %in_tensor = tensor.extract %t[%at] : !t
  vector.print %in_tensor : i32
  return
}

func.func @main() {
  %at = arith.constant 0 : index
  %x = arith.constant 70 : i32
  call @not_writable(%at, %x) : (index, i32) -> ()
  call @lent_to_a_memref(%at, %x) : (index, i32) -> ()
  call @read_after_materializing(%at, %x) : (index, i32) -> ()
  return
}
