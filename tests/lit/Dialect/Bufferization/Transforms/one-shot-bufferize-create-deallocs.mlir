// RUN: mlopt %s --one-shot-bufferize=create-deallocs | FileCheck %s

!t = tensor<4xi32>

// CHECK-LABEL: func @escapes_as_a_tensor(
// CHECK-NOT:     memref.dealloc
func.func @escapes_as_a_tensor() -> !t {
  %t = bufferization.alloc_tensor() : !t
  return %t : !t
}

// CHECK-LABEL: func @used_in_a_later_block(
// CHECK-NOT:     memref.dealloc
// CHECK:         memref.load
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    return
func.func @used_in_a_later_block(%x: i32, %i: index) -> i32 {
  %t = bufferization.alloc_tensor() : !t
  %part = tensor.extract_slice %t[0] [2] [1] : !t to tensor<2xi32>
  %new = tensor.insert %x into %part[%i] : tensor<2xi32>
  cf.br ^later
^later:
  %y = tensor.extract %new[%i] : tensor<2xi32>
  return %y : i32
}

// The edge that skips the use gets a block of its own for the free.
// CHECK-LABEL: func @freed_on_each_way_out(
// CHECK:         memref.alloc
// CHECK:         cf.cond_br %arg0, ^[[USE:bb[0-9]+]], ^[[EDGE:bb[0-9]+]]
// CHECK:         memref.store
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    cf.br ^[[EXIT:bb[0-9]+]]
// CHECK:       ^[[EDGE]]:
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    cf.br ^[[EXIT]]
func.func @freed_on_each_way_out(%c: i1, %x: i32, %i: index) {
  cf.cond_br %c, ^new, ^exit
^new:
  %t = bufferization.alloc_tensor() : !t
  cf.cond_br %c, ^use, ^exit
^use:
  %new = tensor.insert %x into %t[%i] : !t
  cf.br ^exit
^exit:
  return
}
