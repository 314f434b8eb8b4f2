// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @alloc_lacks_symbol() {
  // expected-error @+1 {{symbol operand count does not equal memref symbol count: expected 1, got 0}}
  %0 = memref.alloc() : memref<3xi8, strided<[?]>>
  return
}

// -----

func.func @odd_alignment() {
  // expected-error @+1 {{'memref.alloca' op attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %0 = memref.alloca() {alignment = 24 : i64} : memref<3xi8>
  return
}

// -----

func.func @realloc_changes_space(%m: memref<3xi8>) {
  // expected-error @+1 {{different memory spaces specified for source memref type 'memref<3xi8>' and result memref type 'memref<5xi8, 1>'}}
  %0 = memref.realloc %m : memref<3xi8> to memref<5xi8, 1>
  return
}

// -----

func.func @missing_global() {
  // expected-error @+1 {{'nowhere' does not reference a valid global memref}}
  %0 = memref.get_global @nowhere : memref<3xi8>
  return
}

// -----

func.func @load_lacks_index(%m: memref<3xi8>) {
  // expected-error @+1 {{incorrect number of indices for load, expected 1 but got 0}}
  %0 = memref.load %m[] : memref<3xi8>
  return
}

// -----

func.func @copy_between_sizes(%a: memref<3xi8>, %b: memref<5xi8>) {
  // expected-error @+1 {{requires the same shape for all operands}}
  memref.copy %a, %b : memref<3xi8> to memref<5xi8>
  return
}

// -----

func.func @prefetch_to_unknown_cache(%m: memref<i8>) {
  // expected-error @+1 {{cache type has to be 'data' or 'instr'}}
  memref.prefetch %m[], read, locality<1>, disk : memref<i8>
  return
}

// -----

func.func @integer_kind_on_float(%m: memref<f16>, %x: f16) {
  // expected-error @+1 {{with kind 'ori' expects an integer type}}
  %0 = memref.atomic_rmw ori %x, %m[] : (f16, memref<f16>) -> f16
  return
}

// -----

func.func @dma_with_half_a_stride(%m: memref<i8>, %n: index) {
  // expected-error @+1 {{expected two stride related operands}}
  memref.dma_start %m[], %m[], %n, %m[], %n : memref<i8>, memref<i8>, memref<i8>
  return
}

// -----

func.func @dma_wait_lacks_index(%m: memref<2xi8>, %n: index) {
  // expected-error @+1 {{expected tagIndices to have the same number of elements as the tagMemRef rank, expected 1, but got 0}}
  memref.dma_wait %m[], %n : memref<2xi8>
  return
}

// -----

func.func @cast_changes_stride_of_unit_dimension(%m: memref<1x3xi8, strided<[7, 1]>>) {
  // expected-error @+1 {{operand type 'memref<1x3xi8, strided<[7, 1]>>' and result type 'memref<1x3xi8>' are cast incompatible}}
  %0 = memref.cast %m : memref<1x3xi8, strided<[7, 1]>> to memref<1x3xi8>
  return
}

// -----

func.func @space_cast_changes_element(%m: memref<3xi8>) {
  // expected-error @+1 {{operand type 'memref<3xi8>' and result type 'memref<3xi16, 1>' are cast incompatible}}
  %0 = memref.memory_space_cast %m : memref<3xi8> to memref<3xi16, 1>
  return
}

// -----

func.func @subview_forgets_offset(%m: memref<6xi8>) {
  // expected-error @+1 {{expected result type to be 'memref<3xi8, strided<[1], offset: 2>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<3xi8>'}}
  %0 = memref.subview %m[2][3][1] : memref<6xi8> to memref<3xi8>
  return
}

// -----

func.func @subview_keeps_wrong_stride(%m: memref<6x5xi8>) {
  // expected-error @+1 {{expected result type to be 'memref<3x1xi8, strided<[5, 1]>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<3xi8>'}}
  %0 = memref.subview %m[0, 0][3, 1][1, 1] : memref<6x5xi8> to memref<3xi8>
  return
}

// -----

func.func @subview_past_the_end(%m: memref<6xi8>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 6 >= 6}}
  %0 = memref.subview %m[0][7][1] : memref<6xi8> to memref<7xi8>
  return
}

// -----

func.func @reinterpret_with_other_stride(%m: memref<6xi8>) {
  // expected-error @+1 {{expected result type with stride = 2 instead of 1 in dim = 0}}
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [2] : memref<6xi8> to memref<3xi8>
  return
}

// -----

func.func @transpose_repeats_dimension(%m: memref<3x3xi8>) {
  // expected-error @+1 {{expected a permutation map}}
  %0 = memref.transpose %m (i, j) -> (j, j) : memref<3x3xi8> to memref<3x3xi8>
  return
}

// -----

func.func @view_of_strided_bytes(%m: memref<8xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{unsupported map for base memref type 'memref<8xi8, strided<[2]>>'}}
  %0 = memref.view %m[%i][] : memref<8xi8, strided<[2]>> to memref<f16>
  return
}

// -----

func.func @collapse_over_a_gap(%m: memref<2x3xi8, strided<[5, 1]>>) {
  // expected-error @+1 {{invalid source layout map or collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xi8, strided<[5, 1]>> into memref<6xi8>
  return
}

// -----

func.func @expand_to_other_sizes(%m: memref<6xi8>) {
  // expected-error @+1 {{invalid output shape provided at pos 0}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [3, 2] : memref<6xi8> into memref<2x3xi8>
  return
}

// -----

func.func @assume_odd_alignment(%m: memref<6xi8>) {
  // expected-error @+1 {{alignment must be power of 2}}
  %0 = memref.assume_alignment %m, 6 : memref<6xi8>
  return
}
