// RUN: mlopt %s | mlopt | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<3xi16> = dense<[7, 8, 9]> {alignment = 32 : i64}
memref.global "private" constant @table : memref<3xi16> = dense<[7, 8, 9]> {alignment = 32 : i64}

// CHECK: memref.global @scratch : memref<2x2xf64, 1> = uninitialized
memref.global @scratch : memref<2x2xf64, 1> = uninitialized

// CHECK: memref.global @outside : memref<i1>
memref.global @outside : memref<i1>

// CHECK-LABEL: func @allocation(
// CHECK-NEXT: %alloc = memref.alloc(%arg0)[%arg0] {alignment = 16 : i64} : memref<?x3xi8, strided<[3, 1], offset: ?>>
// CHECK-NEXT: %alloca = memref.alloca() : memref<5xi8>
// CHECK-NEXT: %0 = memref.realloc %alloca(%arg0) : memref<5xi8> to memref<?xi8>
// CHECK-NEXT: memref.dealloc %0 : memref<?xi8>
// CHECK-NEXT: %1 = memref.get_global @table : memref<3xi16>
// CHECK-NEXT: %2 = memref.alloca_scope  -> (index) {
// CHECK-NEXT: memref.alloca_scope.return %arg0 : index
// CHECK-NEXT: }
// CHECK-NEXT: memref.alloca_scope  {
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @allocation(%n: index) {
  %0 = memref.alloc(%n)[%n] {alignment = 16 : i64} : memref<?x3xi8, strided<[3, 1], offset: ?>>
  %1 = memref.alloca() : memref<5xi8>
  %2 = memref.realloc %1(%n) : memref<5xi8> to memref<?xi8>
  memref.dealloc %2 : memref<?xi8>
  %3 = memref.get_global @table : memref<3xi16>
  %4 = memref.alloca_scope -> index {
    memref.alloca_scope.return %n : index
  }
  memref.alloca_scope {
  }
  return
}

// CHECK-LABEL: func @access(
// CHECK-NEXT: %0 = memref.load %arg0[%arg3] {nontemporal = true} : memref<?xi32>
// CHECK-NEXT: memref.store %0, %arg0[%arg3] {alignment = 8 : i64} : memref<?xi32>
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<?xi32> to memref<6xi32, 2>
// CHECK-NEXT: memref.prefetch %arg0[%arg3], write, locality<2>, instr : memref<?xi32>
// CHECK-NEXT: %1 = memref.atomic_rmw maxu %0, %arg0[%arg3] : (i32, memref<?xi32>) -> i32
// CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg0[%arg3] : memref<?xi32> {
// CHECK-NEXT: ^bb0(%arg4: i32):
// CHECK-NEXT: memref.atomic_yield %arg4 : i32
// CHECK-NEXT: }
// CHECK-NEXT: memref.dma_start %arg0[%arg3], %arg1[%arg3], %arg3, %arg2[], %arg3, %arg3 : memref<?xi32>, memref<6xi32, 2>, memref<i32>
// CHECK-NEXT: memref.dma_wait %arg2[], %arg3 : memref<i32>
// CHECK-NEXT: return
func.func @access(%m: memref<?xi32>, %far: memref<6xi32, 2>, %tag: memref<i32>, %i: index) {
  %0 = memref.load %m[%i] {nontemporal = true} : memref<?xi32>
  memref.store %0, %m[%i] {alignment = 8 : i64} : memref<?xi32>
  memref.copy %m, %far : memref<?xi32> to memref<6xi32, 2>
  memref.prefetch %m[%i], write, locality<2>, instr : memref<?xi32>
  %1 = memref.atomic_rmw maxu %0, %m[%i] : (i32, memref<?xi32>) -> i32
  %2 = memref.generic_atomic_rmw %m[%i] : memref<?xi32> {
  ^bb0(%old: i32):
    memref.atomic_yield %old : i32
  }
  memref.dma_start %m[%i], %far[%i], %i, %tag[], %i, %i : memref<?xi32>, memref<6xi32, 2>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}

// CHECK-LABEL: func @metadata(
// CHECK-NEXT: %dim = memref.dim %arg0, %arg2 : memref<?x3xi8>
// CHECK-NEXT: %0 = memref.rank %arg1 : memref<*xi8>
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %arg1 : memref<*xi8> -> index
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<?x3xi8> -> memref<i8>, index, index, index, index, index
// CHECK-NEXT: %assume_align = memref.assume_alignment %arg0, 64 : memref<?x3xi8>
// CHECK-NEXT: %1:2 = memref.distinct_objects %arg0, %assume_align : memref<?x3xi8>, memref<?x3xi8>
// CHECK-NEXT: return
func.func @metadata(%m: memref<?x3xi8>, %u: memref<*xi8>, %i: index) {
  %0 = memref.dim %m, %i : memref<?x3xi8>
  %1 = memref.rank %u : memref<*xi8>
  %2 = memref.extract_aligned_pointer_as_index %u : memref<*xi8> -> index
  %3:6 = memref.extract_strided_metadata %m : memref<?x3xi8> -> memref<i8>, index, index, index, index, index
  %4 = memref.assume_alignment %m, 64 : memref<?x3xi8>
  %5:2 = memref.distinct_objects %m, %4 : memref<?x3xi8>, memref<?x3xi8>
  return
}

// CHECK-LABEL: func @views(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<6x4xi8> to memref<?x4xi8, strided<[?, 1]>>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %arg0 : memref<6x4xi8> to memref<6x4xi8, 3>
// CHECK-NEXT: %subview = memref.subview %arg0[1, 2] [%arg3, 1] [2, 1] : memref<6x4xi8> to memref<?xi8, strided<[8], offset: 6>>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%arg3], sizes: [5], strides: [2] : memref<6x4xi8> to memref<5xi8, strided<[2], offset: ?>>
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<6x4xi8> to memref<4x6xi8, strided<[1, 4]>>
// CHECK-NEXT: %view = memref.view %arg1[%arg3][%arg3] : memref<?xi8> to memref<?x2xf32>
// CHECK-NEXT: %reshape = memref.reshape %arg0(%arg2) : (memref<6x4xi8>, memref<1xindex>) -> memref<?xi8>
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<6x4xi8> into memref<24xi8>
// CHECK-NEXT: %expand_shape = memref.expand_shape %subview {{\[}}[0, 1]] output_shape [%arg3, 3] : memref<?xi8, strided<[8], offset: 6>> into memref<?x3xi8, strided<[24, 8], offset: 6>>
// CHECK-NEXT: return
func.func @views(%m: memref<6x4xi8>, %bytes: memref<?xi8>, %shape: memref<1xindex>, %i: index) {
  %0 = memref.cast %m : memref<6x4xi8> to memref<?x4xi8, strided<[?, 1]>>
  %1 = memref.memory_space_cast %m : memref<6x4xi8> to memref<6x4xi8, 3>
  %2 = memref.subview %m[1, 2][%i, 1][2, 1] : memref<6x4xi8> to memref<?xi8, strided<[8], offset: 6>>
  %3 = memref.reinterpret_cast %m to offset: [%i], sizes: [5], strides: [2]
      : memref<6x4xi8> to memref<5xi8, strided<[2], offset: ?>>
  %4 = memref.transpose %m (i, j) -> (j, i) : memref<6x4xi8> to memref<4x6xi8, strided<[1, 4]>>
  %5 = memref.view %bytes[%i][%i] : memref<?xi8> to memref<?x2xf32>
  %6 = memref.reshape %m(%shape) : (memref<6x4xi8>, memref<1xindex>) -> memref<?xi8>
  %7 = memref.collapse_shape %m [[0, 1]] : memref<6x4xi8> into memref<24xi8>
  %8 = memref.expand_shape %2 [[0, 1]] output_shape [%i, 3]
      : memref<?xi8, strided<[8], offset: 6>> into memref<?x3xi8, strided<[24, 8], offset: 6>>
  return
}

// CHECK-LABEL: func @unit_stride_is_the_identity(
// CHECK-NEXT: %expand_shape = memref.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : memref<6xi8, strided<[1]>> into memref<2x3xi8>
// CHECK-NEXT: return
func.func @unit_stride_is_the_identity(%m: memref<6xi8, strided<[1]>>) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<6xi8, strided<[1]>> into memref<2x3xi8>
  return
}
