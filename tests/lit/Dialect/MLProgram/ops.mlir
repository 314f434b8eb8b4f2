// RUN: mlopt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | mlopt --split-input-file | FileCheck %s

// CHECK: ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
// CHECK: ml_program.global public @table(dense<4> : tensor<4xi32>) : tensor<?xi32> {note}
// CHECK: ml_program.global nested mutable @later : f32
ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global public @table(dense<4> : tensor<4xi32>) : tensor<?xi32> {note}
ml_program.global nested mutable @later : f32
func.func @access() {
  // CHECK: %seed = ml_program.global_load @seed : tensor<i64>
  // CHECK: %table = ml_program.global_load_const @table : tensor<?xi32>
  // CHECK: ml_program.global_store @seed = %seed : tensor<i64>
  %0 = ml_program.global_load @seed : tensor<i64>
  %1 = ml_program.global_load_const @table : tensor<?xi32>
  ml_program.global_store @seed = %0 : tensor<i64>
  return
}

// -----

// expected-error @+1 {{immutable global must have an initial value}}
ml_program.global private @nothing : i32

// -----

// expected-error @+1 {{expected 'public', 'private', or 'nested'}}
ml_program.global mutable @unseen : i32

// -----

ml_program.global private @fixed(1 : i32) : i32
func.func @store(%x: i32) {
  // expected-error @+1 {{cannot store to an immutable global @fixed}}
  ml_program.global_store @fixed = %x : i32
  return
}

// -----

ml_program.global private mutable @count : i32
func.func @load() {
  // expected-error @+1 {{cannot load from global typed 'i32' as 'i64'}}
  %0 = ml_program.global_load @count : i64
  return
}

// -----

ml_program.global private mutable @count : i32
func.func @load() {
  // expected-error @+1 {{cannot load as const from mutable global @count}}
  %0 = ml_program.global_load_const @count : i32
  return
}
