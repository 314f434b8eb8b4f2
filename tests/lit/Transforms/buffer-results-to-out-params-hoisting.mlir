// When a returned allocation can be the out parameter itself.
// RUN: mlopt %s --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs" | FileCheck %s
// RUN: mlopt %s --buffer-results-to-out-params=hoist-dynamic-allocs | FileCheck %s --check-prefix=DYNAMIC
// RUN: not mlopt %s --buffer-results-to-out-params=hoist-static-allocs 2>&1 | FileCheck %s --check-prefix=STATIC

// STATIC: error: cannot create out param for dynamically shaped result

!m = memref<6xi8>
!any = memref<6xi8, strided<[?], offset: ?>>

// CHECK-LABEL: func private @collapsed(%arg0: i8, %arg1: memref<24xi8>) {
// CHECK-NEXT:    %[[SHAPED:.*]] = memref.reinterpret_cast %arg1 to offset: [0], sizes: [2, 3, 4], strides: [12, 4, 1]
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[SHAPED]] :
// CHECK-NEXT:    return
// DYNAMIC-LABEL: func private @collapsed(
// DYNAMIC:         memref.copy
func.func private @collapsed(%x: i8) -> memref<24xi8> {
  %a = memref.alloc() : memref<2x3x4xi8>
  linalg.fill ins(%x : i8) outs(%a : memref<2x3x4xi8>)
  %flat = memref.collapse_shape %a [[0, 1, 2]] : memref<2x3x4xi8> into memref<24xi8>
  return %flat : memref<24xi8>
}

// CHECK-LABEL: func private @collapsed_dynamic(
// CHECK:         %[[ROW:.*]] = arith.muli %c4, %arg0
// CHECK-NEXT:    memref.reinterpret_cast %arg1 to offset: [0], sizes: [2, %arg0, 4], strides: [%[[ROW]], 4, 1]
// CHECK-NEXT:    return
// DYNAMIC-LABEL: func private @collapsed_dynamic(
// DYNAMIC-NOT:     memref.copy
// DYNAMIC:         return
func.func private @collapsed_dynamic(%n: index) -> memref<?xi8> {
  %a = memref.alloc(%n) : memref<2x?x4xi8>
  %flat = memref.collapse_shape %a [[0, 1, 2]] : memref<2x?x4xi8> into memref<?xi8>
  return %flat : memref<?xi8>
}

// CHECK-LABEL: func private @view_is_also_written(
// CHECK:         %[[FLAT:.*]] = memref.collapse_shape
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[FLAT]] :
// CHECK-NEXT:    return
func.func private @view_is_also_written(%x: i8) -> !m {
  %a = memref.alloc() : memref<2x3xi8>
  %flat = memref.collapse_shape %a [[0, 1]] : memref<2x3xi8> into !m
  linalg.fill ins(%x : i8) outs(%flat : !m)
  return %flat : !m
}

// CHECK-LABEL: func private @expanded_scalar(
// CHECK-NEXT:    memref.reinterpret_cast %arg0 to offset: [0], sizes: [], strides: []
// CHECK-NEXT:    return
func.func private @expanded_scalar() -> memref<1xi8> {
  %a = memref.alloc() : memref<i8>
  %one = memref.expand_shape %a [] output_shape [1] : memref<i8> into memref<1xi8>
  return %one : memref<1xi8>
}

// CHECK-LABEL: func private @subviews(
// CHECK-NEXT:    memref.reinterpret_cast %arg0 to offset: [0], sizes: [1, 6], strides: [6, 1]
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    %[[PART:.*]] = memref.subview
// CHECK-NEXT:    memref.copy %[[PART]], %arg1
// CHECK-NEXT:    return
func.func private @subviews() -> (!m, !m) {
  %a = memref.alloc() : memref<1x6xi8>
  %all = memref.subview %a[0, 0] [1, 6] [1, 1] : memref<1x6xi8> to !m
  %b = memref.alloc() : memref<7xi8>
  %part = memref.subview %b[0] [6] [1] : memref<7xi8> to !m
  return %all, %part : !m, !m
}

// CHECK-LABEL: func private @casts(
// CHECK-COUNT-2: memref.copy
func.func private @casts(%n: index) -> (!m, !any) {
  %a = memref.alloc(%n) : memref<?xi8>
  %static = memref.cast %a : memref<?xi8> to !m
  %b = memref.alloc() : memref<2x3xi8>
  %flat = memref.collapse_shape %b [[0, 1]] : memref<2x3xi8> into !m
  %strided = memref.cast %flat : !m to !any
  return %static, %strided : !m, !any
}

// CHECK-LABEL: func private @two_returns(
// CHECK-NEXT:    %[[EARLY:.*]] = memref.alloc
// CHECK-NEXT:    cf.cond_br
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    memref.copy %[[EARLY]], %arg2
// CHECK-NEXT:    return
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    return
func.func private @two_returns(%c: i1) -> (!m, !m) {
  %both = memref.alloc() : !m
  %early = memref.alloc() : !m
  cf.cond_br %c, ^first, ^second
^first:
  return %both, %early : !m, !m
^second:
  %own = memref.alloc() : !m
  return %both, %own : !m, !m
}

// CHECK-LABEL: func private @allocated_in_each_trip(
// CHECK:         memref.copy
func.func private @allocated_in_each_trip(%c: i1) -> !m {
  cf.br ^loop
^loop:
  %a = memref.alloc() : !m
  cf.cond_br %c, ^loop, ^done
^done:
  return %a : !m
}

// CHECK-LABEL: func private @attributes(
// CHECK-SAME:    %arg0: index {demo.a}, %arg1: index, %arg2: memref<?x?xi8>) -> (index {demo.b})
func.func private @attributes(%n: index {demo.a}, %m: index) -> (memref<?x?xi8>, index {demo.b}) {
  %a = memref.alloc(%m, %n) : memref<?x?xi8>
  return %a, %n : memref<?x?xi8>, index
}

// CHECK-LABEL: func @caller(
// CHECK-NEXT:    %[[SIZED:.*]] = memref.alloc(%arg1, %arg0)
// CHECK-NEXT:    call @attributes(%arg0, %arg1, %[[SIZED]])
// CHECK-NEXT:    %[[PLAIN:.*]] = memref.alloc() : memref<6xi8>
// CHECK-NEXT:    %[[DENSE:.*]] = memref.alloc() : memref<6xi8>
// CHECK-NEXT:    %[[CAST:.*]] = memref.cast %[[DENSE]]
// CHECK-NEXT:    call @casts(%arg0, %[[PLAIN]], %[[CAST]])
func.func @caller(%n: index, %m: index) {
  %a:2 = call @attributes(%n, %m) : (index, index) -> (memref<?x?xi8>, index)
  %b:2 = call @casts(%n) : (index) -> (!m, !any)
  return
}
