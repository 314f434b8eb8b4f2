// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @unknown_iterator(%m: memref<6xi8>) {
  // expected-error @+1 {{unexpected iterator_type (window)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["window"]}
    outs(%m : memref<6xi8>) {
  ^bb0(%x: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @map_count(%m: memref<6xi8>) {
  // expected-error @+1 {{number of indexing_map (1) to be equal to the number of input/output operands (2)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%m : memref<6xi8>) outs(%m : memref<6xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @symbols(%m: memref<6xi8>) {
  // expected-error @+1 {{unexpected symbols in indexing_map #0}}
  linalg.generic {indexing_maps = [affine_map<(i)[n] -> (i)>], iterator_types = ["parallel"]}
    outs(%m : memref<6xi8>) {
  ^bb0(%x: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @loop_without_size(%m: memref<6xi8>) {
  // expected-error @+1 {{non-invertible: ((d0) -> (d0 * 2))}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
    outs(%m : memref<6xi8>) {
  ^bb0(%x: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @past_the_end(%m: memref<6xi8>) {
  // expected-error @+1 {{dimension #0 to be greater than or equal to 7, but found 6}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%m : memref<6xi8>) outs(%m : memref<6xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @before_the_start(%m: memref<6xi8>) {
  // expected-error @+1 {{unexpected result less than 0 at expression #0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (4 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%m : memref<6xi8>) outs(%m : memref<6xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @division_by_zero(%m: memref<6xi8>) {
  // expected-error @+1 {{division by zero at expression #0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 0)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%m : memref<6xi8>) outs(%m : memref<6xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  }
  return
}

// -----

func.func @payload_argument(%m: memref<6xi8>) {
  // expected-error @+1 {{expected type of bb argument #0 ('i1')}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%m : memref<6xi8>) outs(%m : memref<6xi8>) {
  ^bb0(%x: i1, %y: i8):
    linalg.yield %y : i8
  }
  return
}

// -----

func.func @tensor_into_buffer(%m: memref<6xi8>, %t: tensor<6xi8>) {
  // expected-error @+1 {{expected to have pure tensor or buffer semantics}}
  linalg.copy ins(%t : tensor<6xi8>) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @unranked(%m: tensor<6xi8>, %u: tensor<*xi8>) {
  // expected-error @+1 {{operand #0 must be ranked}}
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%u : tensor<*xi8>) outs(%m : tensor<6xi8>) {
  ^bb0(%x: tensor<*xi8>, %y: i8):
    linalg.yield %y : i8
  } -> tensor<6xi8>
  return
}

// -----

func.func @stray_index() {
  // expected-error @+1 {{expected parent op with LinalgOp interface}}
  %0 = linalg.index 0 : index
  return
}

// -----

func.func @operand_count(%m: memref<6xi8>) {
  // expected-error @+1 {{region expects 3 args, got 2}}
  linalg.mul ins(%m : memref<6xi8>) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @integer_exp(%m: memref<6xi8>) {
  // expected-error @+1 {{unsupported non numeric type}}
  linalg.exp ins(%m : memref<6xi8>) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @fill_converts(%m: memref<6xi8>, %f: f32) {
  // expected-error @+1 {{expected fill value type ('f32') to match output element type ('i8')}}
  linalg.fill ins(%f : f32) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @stride_count(%m: memref<1x6x1xi8>) {
  // expected-error @+1 {{elements attribute of shape [1]}}
  linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>}
    ins(%m, %m : memref<1x6x1xi8>, memref<1x6x1xi8>) outs(%m : memref<1x6x1xi8>)
  return
}

// -----

func.func @matmul_map(%m: memref<2x2xi8>) {
  // expected-error @+1 {{Unexpected dim expression in map result.}}
  linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m, n)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%m, %m : memref<2x2xi8>, memref<2x2xi8>) outs(%m : memref<2x2xi8>)
  return
}

// -----

func.func @contract_sums_one_side(%m: memref<2x2xi8>) {
  // expected-error @+1 {{index 2 is neither a contracting dim nor of parallel}}
  linalg.contract
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (m, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%m, %m : memref<2x2xi8>, memref<2x2xi8>) outs(%m : memref<2x2xi8>)
  return
}

// -----

func.func @map_shapes(%m: memref<6xi8>, %n: memref<5xi8>) {
  // expected-error @+1 {{expected shape of input (5) to match shape of output (6)}}
  linalg.map { math.absi } ins(%n : memref<5xi8>) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @unknown_payload(%m: memref<6xi8>) {
  // expected-error @+1 {{cannot take 'math.abs' as its payload}}
  linalg.map { math.abs } ins(%m : memref<6xi8>) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @reduce_range(%m: memref<6xi8>) {
  // expected-error @+1 {{should be in the range [0, 0]}}
  linalg.reduce { arith.addi } ins(%m : memref<6xi8>) outs(%m : memref<6xi8>) dimensions = [1]
  return
}

// -----

func.func @repeated_permutation(%m: memref<2x2xi8>) {
  // expected-error @+1 {{permutation is not valid}}
  linalg.transpose ins(%m : memref<2x2xi8>) outs(%m : memref<2x2xi8>) permutation = [1, 1]
  return
}

// -----

func.func @broadcast_size(%m: memref<6xi8>, %n: memref<2x2xi8>) {
  // expected-error @+1 {{input dim 0 should match init dim 1. input: 6, init: 2}}
  linalg.broadcast ins(%m : memref<6xi8>) outs(%n : memref<2x2xi8>) dimensions = [0]
  return
}

// -----

func.func @softmax_dimension(%m: memref<6xi8>) {
  // expected-error @+1 {{incorrect dimension specified}}
  linalg.softmax dimension(1) ins(%m : memref<6xi8>) outs(%m : memref<6xi8>)
  return
}

// -----

func.func @partial_tile(%t: tensor<6xi8>, %p: tensor<2x4xi8>) {
  // expected-error @+1 {{Only full tiles are supported}}
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<6xi8> -> tensor<2x4xi8>
  return
}

// -----

func.func @tile_count(%t: tensor<6xi8>, %p: tensor<4x2xi8>) {
  // expected-error @+1 {{expected 'tensor<3x2xi8>' for the packed domain value}}
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<6xi8> -> tensor<4x2xi8>
  return
}

// -----

func.func @empty_tile(%t: tensor<6xi8>, %p: tensor<1x0xi8>) {
  // expected-error @+1 {{invalid zero tile factor}}
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [0] into %p : tensor<6xi8> -> tensor<1x0xi8>
  return
}
