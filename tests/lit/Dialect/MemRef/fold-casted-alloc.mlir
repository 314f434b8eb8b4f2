// RUN: mlopt %s --canonicalize=test-convergence --mlir-print-local-scope | FileCheck %s
// RUN: mlopt %s --canonicalize=disable-patterns=SimplifyCastedAlloc | FileCheck %s --check-prefix=OFF

!rows = memref<2x3xi8, strided<[3, 1]>>

// OFF-LABEL: func @takes_the_type_of_its_cast(
// OFF-NEXT: memref.alloc() {alignment = 32 : i64} : memref<2x3xi8>
// CHECK-LABEL: func @takes_the_type_of_its_cast(
// CHECK-NEXT: %alloc = memref.alloc() {alignment = 32 : i64} : memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: memref.copy %arg0, %alloc : memref<2x3xi8, strided<[3, 1]>> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: %transpose = memref.transpose %alloc (d0, d1) -> (d1, d0) : memref<2x3xi8, strided<[3, 1]>> to memref<3x2xi8, strided<[1, 3]>>
// CHECK-NEXT: return %alloc, %transpose
func.func @takes_the_type_of_its_cast(%in: !rows) -> (!rows, memref<3x2xi8, strided<[1, 3]>>) {
  %0 = memref.alloc() {alignment = 32 : i64} : memref<2x3xi8>
  memref.copy %in, %0 : !rows to memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  %2 = memref.transpose %0 (i, j) -> (j, i) : memref<2x3xi8> to memref<3x2xi8, strided<[1, 3]>>
  return %1, %2 : !rows, memref<3x2xi8, strided<[1, 3]>>
}

func.func private @use(!rows)

// CHECK-LABEL: func @alloca_with_two_equal_casts(
// CHECK-NEXT: %alloca = memref.alloca() : memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: call @use(%alloca) : (memref<2x3xi8, strided<[3, 1]>>) -> ()
// CHECK-NEXT: call @use(%alloca) : (memref<2x3xi8, strided<[3, 1]>>) -> ()
// CHECK-NEXT: return
func.func @alloca_with_two_equal_casts() {
  %0 = memref.alloca() : memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  %2 = memref.cast %0 : memref<2x3xi8> to !rows
  call @use(%1) : (!rows) -> ()
  call @use(%2) : (!rows) -> ()
  return
}

// CHECK-LABEL: func @no_cast(
// CHECK-NEXT: %alloc = memref.alloc() : memref<2x3xi8>
// CHECK-NEXT: memref.copy %alloc, %arg0 : memref<2x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: return
func.func @no_cast(%out: !rows) {
  %0 = memref.alloc() : memref<2x3xi8>
  memref.copy %0, %out : memref<2x3xi8> to !rows
  return
}

// CHECK-LABEL: func @user_of_another_dialect(
// CHECK-NEXT: %alloc = memref.alloc() : memref<2x3xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<2x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: return %cast, %alloc
func.func @user_of_another_dialect() -> (!rows, memref<2x3xi8>) {
  %0 = memref.alloc() : memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  return %1, %0 : !rows, memref<2x3xi8>
}

// CHECK-LABEL: func @casts_that_forget(
// CHECK-NEXT: %alloc = memref.alloc() : memref<3xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<3xi8> to memref<?xi8>
// CHECK-NEXT: %alloc_0 = memref.alloc() : memref<3xi8>
// CHECK-NEXT: %cast_1 = memref.cast %alloc_0 : memref<3xi8> to memref<3xi8, strided<[?]>>
// CHECK-NEXT: %alloc_2 = memref.alloc() : memref<3xi8>
// CHECK-NEXT: %cast_3 = memref.cast %alloc_2 : memref<3xi8> to memref<3xi8, strided<[1], offset: ?>>
// CHECK-NEXT: %alloc_4 = memref.alloc() : memref<3xi8>
// CHECK-NEXT: %cast_5 = memref.cast %alloc_4 : memref<3xi8> to memref<*xi8>
// CHECK-NEXT: return %cast, %cast_1, %cast_3, %cast_5
func.func @casts_that_forget() -> (memref<?xi8>, memref<3xi8, strided<[?]>>, memref<3xi8, strided<[1], offset: ?>>, memref<*xi8>) {
  %0 = memref.alloc() : memref<3xi8>
  %size = memref.cast %0 : memref<3xi8> to memref<?xi8>
  %1 = memref.alloc() : memref<3xi8>
  %stride = memref.cast %1 : memref<3xi8> to memref<3xi8, strided<[?]>>
  %2 = memref.alloc() : memref<3xi8>
  %offset = memref.cast %2 : memref<3xi8> to memref<3xi8, strided<[1], offset: ?>>
  %3 = memref.alloc() : memref<3xi8>
  %rank = memref.cast %3 : memref<3xi8> to memref<*xi8>
  return %size, %stride, %offset, %rank
      : memref<?xi8>, memref<3xi8, strided<[?]>>, memref<3xi8, strided<[1], offset: ?>>, memref<*xi8>
}

// CHECK-LABEL: func @casts_disagree(
// CHECK-NEXT: %alloc = memref.alloc() : memref<2x3xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<2x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: %cast_0 = memref.cast %alloc : memref<2x3xi8> to memref<?x3xi8>
// CHECK-NEXT: return %cast, %cast_0
func.func @casts_disagree() -> (!rows, memref<?x3xi8>) {
  %0 = memref.alloc() : memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  %2 = memref.cast %0 : memref<2x3xi8> to memref<?x3xi8>
  return %1, %2 : !rows, memref<?x3xi8>
}

// CHECK-LABEL: func @cast_in_another_block(
// CHECK-NEXT: %alloc = memref.alloc() : memref<2x3xi8>
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: %cast = memref.cast %alloc : memref<2x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: func.call @use(%cast) : (memref<2x3xi8, strided<[3, 1]>>) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @cast_in_another_block(%c: i1) {
  %0 = memref.alloc() : memref<2x3xi8>
  scf.if %c {
    %1 = memref.cast %0 : memref<2x3xi8> to !rows
    func.call @use(%1) : (!rows) -> ()
  }
  return
}

// CHECK-LABEL: func @dynamic_alloc(
// CHECK-NEXT: %alloc = memref.alloc(%arg0) : memref<?x3xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<?x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: return %cast
func.func @dynamic_alloc(%n: index) -> !rows {
  %0 = memref.alloc(%n) : memref<?x3xi8>
  %1 = memref.cast %0 : memref<?x3xi8> to !rows
  return %1 : !rows
}

// CHECK-LABEL: func @user_needs_the_identity_layout(
// CHECK-NEXT: %alloc = memref.alloc() : memref<2x3xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<2x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: %reshape = memref.reshape %alloc(%arg0) : (memref<2x3xi8>, memref<1xindex>) -> memref<6xi8>
// CHECK-NEXT: return %cast, %reshape
func.func @user_needs_the_identity_layout(%shape: memref<1xindex>) -> (!rows, memref<6xi8>) {
  %0 = memref.alloc() : memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  %2 = memref.reshape %0(%shape) : (memref<2x3xi8>, memref<1xindex>) -> memref<6xi8>
  return %1, %2 : !rows, memref<6xi8>
}

// CHECK-LABEL: func @user_repeats_the_type(
// CHECK-NEXT: %alloc = memref.alloc() : memref<2x3xi8>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<2x3xi8> to memref<2x3xi8, strided<[3, 1]>>
// CHECK-NEXT: %assume_align = memref.assume_alignment %alloc, 4 : memref<2x3xi8>
// CHECK-NEXT: return %cast, %assume_align
func.func @user_repeats_the_type() -> (!rows, memref<2x3xi8>) {
  %0 = memref.alloc() : memref<2x3xi8>
  %1 = memref.cast %0 : memref<2x3xi8> to !rows
  %2 = memref.assume_alignment %0, 4 : memref<2x3xi8>
  return %1, %2 : !rows, memref<2x3xi8>
}
