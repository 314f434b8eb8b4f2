// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @apply_with_two_results(%n: index) {
  // expected-error @below {{operation defines 2 results but was provided 1 to bind}}
  %0 = affine.apply affine_map<(i) -> (i, i)>(%n)
  return
}

// -----

func.func @apply_takes_a_dimension_for_a_symbol() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{dimensional operand cannot be used as a symbol}}
    %0 = affine.apply affine_map<()[s] -> (s)>()[%i]
  }
  return
}

// -----

func.func @min_of_nothing() {
  // expected-error @below {{affine map expect at least one result}}
  %0 = affine.min affine_map<() -> ()>()
  return
}

// -----

func.func @load_at_an_scf_counter(%n: index, %m: memref<4xf32>) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{operand cannot be used as a dimension id}}
    %0 = affine.load %m[%i] : memref<4xf32>
  }
  return
}

// -----

func.func @load_at_a_carried_value(%n: index, %m: memref<4xf32>) {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %n) -> index {
    // expected-error @below {{operand cannot be used as a dimension id}}
    %1 = affine.load %m[%a] : memref<4xf32>
    affine.yield %i : index
  }
  return
}

// -----

func.func @store_with_too_many_subscripts(%x: f32, %m: memref<4xf32>) {
  // expected-error @below {{affine map num results must equal memref rank}}
  affine.store %x, %m[0, 0] : memref<4xf32>
  return
}

// -----

func.func @vector_of_another_element(%m: memref<4xf32>) {
  // expected-error @below {{requires memref and vector types of the same elemental type}}
  %0 = affine.vector_load %m[0] : memref<4xf32>, vector<2xi32>
  return
}

// -----

func.func @prefetch_into_no_cache(%m: memref<4xf32>) {
  // expected-error @below {{cache type has to be 'data' or 'instr'}}
  affine.prefetch %m[0], read, locality<0>, disk : memref<4xf32>
  return
}

// -----

func.func @bound_depends_on_a_counter() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @bound_lacks_min(%n: index) {
  // expected-error @below {{upper loop bound affine map with multiple results requires 'min' prefix}}
  affine.for %i = 0 to affine_map<()[s] -> (s, 4)>()[%n] {}
  return
}

// -----

func.func @negative_step() {
  // expected-error @below {{expected step to be representable as a positive signed integer}}
  affine.for %i = 0 to 4 step -2 {
  }
  return
}

// -----

func.func @yield_of_another_type(%x: f32) {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %x) -> f32 {
    // expected-error @below {{types mismatch between yield op and its parent}}
    affine.yield %i : index
  }
  return
}

// -----

func.func @if_lacks_a_symbol() {
  // expected-error @below {{symbol operand count and integer set symbol count must match}}
  affine.if affine_set<()[s] : (s >= 0)>() {}
  return
}

// -----

func.func @integer_sum_of_floats(%x: f32) {
  // expected-error @below {{result type cannot match reduction attribute}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @basis_too_short(%n: index) {
  // expected-error @below {{should return an index for each basis element and up to one extra index}}
  %0:3 = affine.delinearize_index %n into (4) : index, index, index
  return
}

// -----

func.func @basis_of_zero(%n: index) {
  // expected-error @below {{no basis element may be statically non-positive}}
  %0:2 = affine.delinearize_index %n into (0) : index, index
  return
}

// -----

func.func @bound_too_wide() {
  // expected-error @below {{integer constant out of range for attribute}}
  affine.for %i = 0 to 9223372036854775808 {}
  return
}
