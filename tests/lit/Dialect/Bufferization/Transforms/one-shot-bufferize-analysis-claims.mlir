// DEFINE: %{options} = bufferize-function-boundaries test-analysis-only print-conflicts analysis-heuristic=top-down
// RUN: mlopt %s --one-shot-bufferize="%{options} no-analysis-func-filter=exempt" | FileCheck %s

!t = tensor<4xi32>
!m = memref<4xi32, strided<[?], offset: ?>>

// The memref has the buffer first, so the write that comes while it is in use gets a copy.
// CHECK-LABEL: func @lent_as_a_memref(
// CHECK-SAME:    C_{{[0-9]+}}[DEF: bbArg 1]
// CHECK-NEXT:    bufferization.to_buffer {{.*}}C_{{[0-9]+}}[READ: 0]{{.*}}["true"]
// CHECK-NEXT:    linalg.fill {{.*}}C_{{[0-9]+}}[CONFL-WRITE: 1]{{.*}}["none", "false"]
func.func @lent_as_a_memref(%x: i32, %t: !t, %i: index) -> i32 {
  %m = bufferization.to_buffer %t read_only : !t to !m
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  %old = memref.load %m[%i] : !m
  return %old : i32
}

// CHECK-LABEL: func @exempt(
// CHECK-NOT:     __inplace_operands_attr__
func.func @exempt(%x: i32, %t: !t) -> !t {
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  return %new : !t
}

// CHECK-LABEL: func @accesses(
// CHECK-SAME:    %arg1: tensor<4xi32> {bufferization.access = "write"}, %arg2: tensor<4xi32> {bufferization.access = "none"}
// CHECK:         return {__equivalent_func_args__ = [-1, 1]
func.func @accesses(%x: i32, %t: !t, %unused: !t) -> (i32, !t) {
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  return %x, %new : i32, !t
}
