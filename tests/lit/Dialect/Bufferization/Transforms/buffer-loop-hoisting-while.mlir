// RUN: mlopt %s --buffer-loop-hoisting | FileCheck %s

// The size may be bad where the allocation does not run, and only the first region is sure to.
// CHECK-LABEL: func @dynamic_stack_buffers(
// CHECK-NEXT:    memref.alloca(%arg1) : memref<?xi8>
// CHECK-NEXT:    scf.while
// CHECK:         } do {
// CHECK-NEXT:    memref.alloca(%arg1) : memref<?xi16>
func.func @dynamic_stack_buffers(%c: i1, %n: index) {
  scf.while : () -> () {
    %always = memref.alloca(%n) : memref<?xi8>
    scf.condition(%c)
  } do {
    %maybe = memref.alloca(%n) : memref<?xi16>
    scf.yield
  }
  return
}
