// RUN: mlopt %s --split-input-file --mlir-print-local-scope --verify-diagnostics | FileCheck %s

// CHECK-LABEL: module @clauses attributes {sym_visibility = "private"}
module @clauses <sym_visibility = "private"> {
  // CHECK: dense<0> {alignment = 16 : i64, note}
  memref.global constant @zeros : memref<2xi32> = dense<0> alignment = 16 {note}
  func.func @f(%i: index, %v: vector<4xf32>) {
    // CHECK: memref.alloc() {alignment = 64 : i64}
    %m = memref.alloc() alignment = 64 : memref<4xf32>
    // CHECK: memref.load {{.*}} {alignment = 4 : i64, nontemporal = true} :
    %x = memref.load %m[%i] nontemporal(true) invariant(true) alignment(4) : memref<4xf32>
    // CHECK: vector.extract_strided_slice %arg1 {offsets = [1], sizes = [2], strides = [1]}
    %s = vector.extract_strided_slice %v offsets = [1], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
    // CHECK: bufferization.alloc_tensor() {memory_space = 1 : i64}
    %t = bufferization.alloc_tensor() <{memory_space = 1}> : tensor<4xf32>
    // CHECK: call @f(%arg0, %arg1) {no_inline}
    call @f(%i, %v) <no_inline> : (index, vector<4xf32>) -> ()
    // CHECK: arith.index_castui %arg0 : index to i64
    %w = arith.index_castui %i nneg : index to i64
    // CHECK: vector.multi_reduction <add>, %arg1, %{{.*}} [0]
    %r = vector.multi_reduction <add>, %v, %x fastmath<nnan,ninf> [0] : vector<4xf32> to f32
    return
  }
}

// -----

// CHECK-LABEL: @lowered
func.func @lowered(%t: tensor<4xf32>, %h: f16, %n: index) {
  // CHECK: linalg.elementwise kind=#linalg.elementwise_kind<exp>
  %0 = linalg.elementwise <exp> ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  // CHECK: linalg.generic
  // CHECK: math.sin %in
  %1 = linalg.elementwise <sin> ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %[[WIDE:.*]] = arith.extf %arg1 : f16 to f32
  // CHECK: arith.truncf %[[WIDE]] upward : f32 to bf16
  %2 = arith.convertf %h upward : f16 to bf16
  // CHECK: arith.addf %arg1, %arg1 : f16
  %3 = arith.addf %h, %h to_nearest_even : f16
  // CHECK: arith.mulf %arg1, %arg1 downward : f16
  %4 = "arith.mulf"(%h, %h) <{roundingmode = 1 : i32}> : (f16, f16) -> f16
  // CHECK: %[[STEPS:.*]] = vector.step : vector<4xindex>
  // CHECK: arith.index_castui %[[STEPS]] : vector<4xindex> to vector<4xi32>
  %5 = vector.step : vector<4xi32>
  // CHECK: %[[COUNT:.*]] = arith.ceildivui
  // CHECK: scf.parallel ({{.*}}) = (%c0) to (%[[COUNT]]) step (%c1)
  scf.parallel unsigned (%i) = (%n) to (%n) step (%n) {
    scf.reduce
  }
  return
}

// -----

func.func @not_a_float(%i: i32) {
  // expected-error @below {{needs floating-point values, but got 'i32'}}
  %0 = arith.flush_denormals %i : i32
  return
}
