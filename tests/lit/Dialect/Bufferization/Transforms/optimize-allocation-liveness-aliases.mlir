// RUN: mlopt %s --allow-unregistered-dialect --optimize-allocation-liveness | FileCheck %s

// CHECK-LABEL: func @unknown_op_may_return_its_operand(
// CHECK:         memref.load
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    arith.addi
func.func @unknown_op_may_return_its_operand() -> i32 {
  %a = memref.alloc() : memref<i32>
  %b = "test.alias"(%a) : (memref<i32>) -> memref<i32>
  %x = memref.load %b[] : memref<i32>
  %y = arith.addi %x, %x : i32
  memref.dealloc %a : memref<i32>
  return %y : i32
}
