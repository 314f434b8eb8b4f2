// RUN: mlopt %s --split-input-file --mlir-print-local-scope --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @tensors
func.func @tensors(%m: memref<?x6xf32>, %n: index) -> memref<?x6xf32> {
  // CHECK: %[[T:.*]] = bufferization.to_tensor %arg0 restrict : memref<?x6xf32> to tensor<?x6xf32>
  %t = bufferization.to_tensor %m restrict : memref<?x6xf32>
  // CHECK: tensor.empty(%arg1) : tensor<?x6xf32>
  %e = linalg.init_tensor [%n, 6] : tensor<?x6xf32>
  // CHECK: %[[ROWS:.*]] = tensor.dim %[[T]], %c0
  // CHECK: %[[OUTER:.*]] = arith.divsi %[[ROWS]], %c4
  // CHECK: output_shape [%[[OUTER]], 4, 2, 3]
  %x = tensor.expand_shape %t [[0, 1], [2, 3]] : tensor<?x6xf32> into tensor<?x4x2x3xf32>
  // CHECK: bufferization.materialize_in_destination %[[T]] in writable %arg0
  memref.tensor_store %t, %m : memref<?x6xf32>
  // CHECK: bufferization.to_buffer %{{.*}} : tensor<?x6xf32> to memref<?x6xf32>
  %b = bufferization.to_memref %e : memref<?x6xf32>
  // CHECK: bufferization.to_buffer %{{.*}} : tensor<?x6xf32> to memref<?x6xf32>
  %c = bufferization.to_memref %e : tensor<?x6xf32> to memref<?x6xf32>
  // CHECK: arith.constant dense_resource<__elided__> : tensor<9xf32>
  %w = arith.constant opaque<"elided_large_const", "0xDEADBEEF"> : tensor<9xf32>
  return %b : memref<?x6xf32>
}

// CHECK-LABEL: @vectors
// CHECK-SAME: vector<[2]x[4]xf32>
func.func @vectors(%v: vector<3x4xf32>, %i: i32, %m: memref<f32>, %s: vector<[2x4]xf32>) {
  // CHECK: %[[ROW:.*]] = vector.extract %arg0[2] : vector<4xf32> from vector<3x4xf32>
  %row = vector.extract %v[2] : vector<3x4xf32>
  // CHECK: %[[I:.*]] = arith.index_cast %arg1 : i32 to index
  // CHECK: %[[X:.*]] = vector.extract %[[ROW]][%[[I]]] : f32 from vector<4xf32>
  %x = vector.extractelement %row[%i : i32] : vector<4xf32>
  // CHECK: vector.insert %[[X]], %[[ROW]] [%{{.*}}] : f32 into vector<4xf32>
  %y = vector.insertelement %x, %row[%i : i32] : vector<4xf32>
  // CHECK: vector.broadcast %[[X]] : f32 to vector<5xf32>
  %z = vector.splat %x : vector<5xf32>
  // CHECK: vector.interleave %[[ROW]], %[[ROW]] : vector<4xf32> -> vector<8xf32>
  %w = vector.interleave %row, %row : vector<4xf32>
  // CHECK: vector.reduction <minnumf>
  %r = vector.reduction <minf>, %row : vector<4xf32> into f32
  // CHECK: arith.maximumf
  %a = arith.maxf %x, %r : f32
  // CHECK: math.absf
  %b = math.abs %a : f32
  // CHECK: memref.atomic_rmw maximumf
  %c = memref.atomic_rmw maxf %b, %m[] : (f32, memref<f32>) -> f32
  // CHECK: reduce ("maximumf")
  %d = affine.parallel (%k) = (0) to (4) reduce ("maxf") -> (f32) {
    affine.yield %c : f32
  }
  return
}

// CHECK-LABEL: @structured
func.func @structured(%a: tensor<2x3xf32>, %b: tensor<2x2xf32>, %p: tensor<1x3x2xf32>, %i: tensor<2x2xi8>, %o: tensor<2x2xi32>) {
  // CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>,
  %0 = linalg.matmul_transpose_b ins(%a, %a : tensor<2x3xf32>, tensor<2x3xf32>) outs(%b : tensor<2x2xf32>) -> tensor<2x2xf32>
  // CHECK: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
  %1 = linalg.matmul_unsigned ins(%i, %i : tensor<2x2xi8>, tensor<2x2xi8>) outs(%o : tensor<2x2xi32>) -> tensor<2x2xi32>
  // CHECK: linalg.max ins(
  %2 = linalg.elemwise_binary {fun = #linalg.binary_fn<max_signed>}
    ins(%b, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) -> tensor<2x2xf32>
  // CHECK: linalg.pack
  %3 = tensor.pack %a inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<2x3xf32> -> tensor<1x3x2xf32>
  // CHECK: linalg.map
  // CHECK-NEXT: (%in: f32, %init: f32)
  %4 = linalg.map ins(%b : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) (%x: f32) {
    %y = arith.mulf %x, %x : f32
    linalg.yield %y : f32
  }
  return
}

// CHECK-LABEL: @loops
func.func @loops(%n: index, %x: f32, %t: tensor<8xf32>, %s: tensor<1xf32>) {
  // CHECK: scf.reduce(%arg1, %arg1 : f32, f32)
  // CHECK: arith.addf
  // CHECK: }, {
  // CHECK: arith.mulf
  %0:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %x) -> (f32, f32) {
    scf.reduce(%x) : f32 {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
    scf.reduce(%x) : f32 {
    ^bb0(%a: f32, %b: f32):
      %c = arith.mulf %a, %b : f32
      scf.reduce.return %c : f32
    }
    scf.yield
  }
  // CHECK: scf.forall (%{{.*}}) in (%arg0) shared_outs(%[[OUT:.*]] = %arg2) -> (tensor<8xf32>)
  // CHECK: tensor.parallel_insert_slice %arg3 into %[[OUT]][
  %1 = scf.foreach_thread (%i) in (%n) -> (tensor<8xf32>) {
    scf.foreach_thread.perform_concurrently {
      tensor.parallel_insert_slice %s into %t[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  } {thread_dim_mapping = []}
  return
}

// -----

// The generic form of MLIR 15.
// CHECK-LABEL: @generic
// CHECK: tensor.extract_slice %arg0[2] [%arg1] [1]
// CHECK: vector.transpose %arg2, [1, 0]
// CHECK: %[[X:.*]] = vector.extract %arg2[1, 0] : f32 from
// CHECK: memref.atomic_rmw maximumf %[[X]]
// CHECK: memref.assume_alignment %arg3, 8
// CHECK: affine.for %{{.*}} = 0 to %arg1
"func.func"() ({
^bb0(%t: tensor<8xf32>, %n: index, %v: vector<2x2xf32>, %m: memref<f32>):
  %0 = "tensor.extract_slice"(%t, %n) {operand_segment_sizes = dense<[1, 0, 1, 0]> : vector<4xi32>,
    static_offsets = [2], static_sizes = [-1], static_strides = [1]} : (tensor<8xf32>, index) -> tensor<?xf32>
  %1 = "vector.transpose"(%v) {transp = [1, 0]} : (vector<2x2xf32>) -> vector<2x2xf32>
  %2 = "vector.extract"(%v) {position = [1, 0]} : (vector<2x2xf32>) -> f32
  %3 = "memref.atomic_rmw"(%2, %m) {kind = 3} : (f32, memref<f32>) -> f32
  "memref.assume_alignment"(%m) {alignment = 8 : i32} : (memref<f32>) -> ()
  "affine.for"(%n) ({
  ^bb0(%i: index):
    "affine.yield"() : () -> ()
  }) {lower_bound = affine_map<() -> (0)>, step = 1 : index, upper_bound = affine_map<()[s] -> (s)>} : (index) -> ()
  "func.return"() : () -> ()
}) {function_type = (tensor<8xf32>, index, vector<2x2xf32>, memref<f32>) -> (), sym_name = "generic"} : () -> ()

// -----

// A slip in the present form is not taken for the old one.
func.func @slip(%m: memref<2xf32>) {
  // expected-error @below {{expected 'to'}}
  %t = bufferization.to_tensor %m : memref<2xf32> tensor<2xf32>
  return
}

// -----

func.func @undetermined(%t: tensor<?xf32>) {
  // expected-error @below {{needs an output_shape}}
  %x = tensor.expand_shape %t [[0, 1]] : tensor<?xf32> into tensor<?x?xf32>
  return
}
