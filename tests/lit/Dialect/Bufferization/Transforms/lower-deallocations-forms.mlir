// Each form of an op that deallocation leaves behind.
// RUN: mlopt %s --expand-realloc --convert-bufferization-to-memref --bufferization-lower-deallocations | FileCheck %s

!m = memref<2xi32>

// CHECK-LABEL: func @nothing_to_free(
// CHECK-NEXT:    %[[FALSE:.*]] = arith.constant false
// CHECK-NEXT:    return %[[FALSE]], %[[FALSE]]
func.func @nothing_to_free(%a: !m, %b: !m) -> (i1, i1) {
  %r:2 = bufferization.dealloc retain (%a, %b : !m, !m)
  return %r#0, %r#1 : i1, i1
}

// CHECK-LABEL: func @one_buffer(
// CHECK-COUNT-2: arith.cmpi ne
// CHECK:         scf.if
// CHECK-NEXT:      memref.dealloc %arg0
// CHECK-NOT:     call
func.func @one_buffer(%m: !m, %a: !m, %b: !m, %c: i1) -> (i1, i1) {
  %r:2 = bufferization.dealloc (%m : !m) if (%c) retain (%a, %b : !m, !m)
  return %r#0, %r#1 : i1, i1
}

// CHECK-LABEL: func @clones(
// CHECK:         %[[COLUMNS:.*]] = memref.dim %arg0, %c1
// CHECK-NEXT:    %[[DENSE:.*]] = memref.alloc(%[[COLUMNS]]) : memref<2x?xi32>
// CHECK-NEXT:    %[[COPY:.*]] = memref.cast %[[DENSE]]
// CHECK-NEXT:    memref.copy %arg0, %[[COPY]]
!any = memref<2x?xi32, strided<[?, ?], offset: ?>>
func.func @clones(%m: !any) -> !any {
  %r = bufferization.clone %m : !any to !any
  return %r : !any
}

// CHECK-LABEL: func @reallocations(
// CHECK:         %[[OLD:.*]] = memref.dim %arg0, %c0
// CHECK-NEXT:    arith.cmpi ult, %[[OLD]], %arg2
// CHECK:           %[[LARGER:.*]] = memref.alloc(%arg2) {alignment = 32 : i64}
// CHECK-NEXT:      memref.subview %[[LARGER]][0] [%[[OLD]]] [1]
// CHECK-NEXT:      memref.copy
// CHECK-NEXT:      memref.dealloc %arg0
// CHECK:           memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg2], strides: [1]
// CHECK:         arith.cmpi ult, %c2, %c4
func.func @reallocations(%dynamic: memref<?xi32>, %static: !m, %n: index) -> (memref<?xi32>, memref<4xi32>) {
  %a = memref.realloc %dynamic(%n) {alignment = 32} : memref<?xi32> to memref<?xi32>
  %b = memref.realloc %static : !m to memref<4xi32>
  return %a, %b : memref<?xi32>, memref<4xi32>
}
