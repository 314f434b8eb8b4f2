// Each custom form prints as it is written here, also after a trip through the generic form.
// RUN: mlopt %s --mlir-print-op-generic | mlopt | grep . > %t.printed
// RUN: grep -v '^//' %s > %t.written
// RUN: diff %t.written %t.printed
module {
  sdy.mesh @mesh = <["x"=1]>
  func.func @elementwise(%arg0: tensor<4xf32>, %arg1: tensor<f32>, %arg2: tensor<i1>, %arg3: tensor<?xf32>) {
    %c = stablehlo.constant dense<[1, 2]> : tensor<2xui8>
    %cst = stablehlo.constant {note} dense<(1.000000e+00,2.000000e+00)> : tensor<complex<f32>>
    %0 = stablehlo.add %arg0, %arg0 : tensor<4xf32>
    %1 = stablehlo.multiply %arg0, %arg3 : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
    %2 = stablehlo.abs %cst : (tensor<complex<f32>>) -> tensor<f32>
    %3 = stablehlo.complex %arg0, %arg0 : tensor<4xcomplex<f32>>
    %4 = stablehlo.compare LT, %arg0, %arg0, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
    %5 = stablehlo.compare EQ, %c, %c : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xi1>
    %6 = stablehlo.select %arg2, %arg0, %0 : tensor<i1>, tensor<4xf32>
    %7 = stablehlo.clamp %arg1, %arg0, %arg1 : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %8 = stablehlo.reduce_precision %arg0, format = e5m10 : tensor<4xf32>
    %9 = stablehlo.bitcast_convert %c : (tensor<2xui8>) -> tensor<f16>
    %10 = chlo.erf %arg0 : tensor<4xf32> -> tensor<4xf32>
    %11 = chlo.zeta %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
    %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
    %12 = sdy.sharding_constraint %arg0 <@mesh, [{"x"}]> : tensor<4xf32>
    sdy.sharding_group %arg0 group_id=3 : tensor<4xf32>
    return
  }
  func.func @movement(%arg0: tensor<4x6xf32>, %arg1: tensor<f32>, %arg2: tensor<i32>, %arg3: tensor<2xi32>) {
    %0 = stablehlo.iota dim = 1 : tensor<4x6xi32>
    %1 = stablehlo.dynamic_iota %arg3, dim = 0 : (tensor<2xi32>) -> tensor<?x?xi32>
    %2 = stablehlo.broadcast_in_dim %arg0, dims = [2, 0] : (tensor<4x6xf32>) -> tensor<6x3x4xf32>
    %3 = stablehlo.dynamic_broadcast_in_dim %arg1, %arg3, dims = [] : (tensor<f32>, tensor<2xi32>) -> tensor<?x3xf32>
    %4 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
    %5 = stablehlo.reverse %arg0, dims = [1] : tensor<4x6xf32>
    %6 = stablehlo.concatenate %arg0, %5, dim = 0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<8x6xf32>
    %7 = stablehlo.slice %arg0 [1:3, 0:5:2] : (tensor<4x6xf32>) -> tensor<2x3xf32>
    %8 = stablehlo.dynamic_slice %arg0, %arg2, %arg2, sizes = [2, 3] : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
    %9 = stablehlo.dynamic_update_slice %arg0, %7, %arg2, %arg2 : (tensor<4x6xf32>, tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<4x6xf32>
    %10 = stablehlo.pad %arg0, %arg1, low = [1, -1], high = [0, 2], interior = [1, 0] : (tensor<4x6xf32>, tensor<f32>) -> tensor<8x7xf32>
    %11 = stablehlo.get_dimension_size %3, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>
    %12 = "stablehlo.gather"(%arg0, %arg3) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 6>}> : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x6xf32>
    return
  }
  func.func @sums(%arg0: tensor<2x4x4xf32>, %arg1: tensor<3x2x2xf32>, %arg2: tensor<f32>) {
    %0 = stablehlo.dot_general %arg0, %arg0, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [HIGH, DEFAULT] : (tensor<2x4x4xf32>, tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
    %1 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, 2]], reverse = [true]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<2x4x4xf32>, tensor<3x2x2xf32>) -> tensor<2x2x3xf32>
    %2 = stablehlo.fft %arg0, type = RFFT, length = [4] : (tensor<2x4x4xf32>) -> tensor<2x4x3xcomplex<f32>>
    %3 = stablehlo.reduce(%arg0 init: %arg2) applies stablehlo.add across dimensions = [0, 2] : (tensor<2x4x4xf32>, tensor<f32>) -> tensor<4xf32>
    %4:2 = stablehlo.reduce(%3 init: %arg2), (%3 init: %arg2) across dimensions = [0] : (tensor<4xf32>, tensor<4xf32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
     reducer(%arg3: tensor<f32>, %arg5: tensor<f32>) (%arg4: tensor<f32>, %arg6: tensor<f32>)  {
      stablehlo.return %arg3, %arg6 : tensor<f32>, tensor<f32>
    }
    return
  }
  func.func @control(%arg0: tensor<i1>, %arg1: tensor<4xf32>) {
    %0:2 = stablehlo.while(%iterArg = %arg0, %iterArg_0 = %arg1) : tensor<i1>, tensor<4xf32> attributes {note}
    cond {
      stablehlo.return %iterArg : tensor<i1>
    } do {
      %8 = stablehlo.not %iterArg : tensor<i1>
      stablehlo.return %8, %iterArg_0 : tensor<i1>, tensor<4xf32>
    }
    %1 = stablehlo.create_token : !stablehlo.token
    %2 = stablehlo.after_all %1, %1 : !stablehlo.token
    %3 = stablehlo.tuple %arg1, %2 : tuple<tensor<4xf32>, !stablehlo.token>
    %4 = stablehlo.get_tuple_element %3[0] : (tuple<tensor<4xf32>, !stablehlo.token>) -> tensor<4xf32>
    %5:2 = stablehlo.optimization_barrier %arg0, %4 : tensor<i1>, tensor<4xf32>
    %6 = stablehlo.composite "my.same" %arg1 {decomposition = @same} : (tensor<4xf32>) -> tensor<4xf32>
    %7 = stablehlo.custom_call @Sharding(%arg1) {backend_config = ""} : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
  func.func private @same(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    stablehlo.return %arg0 : tensor<4xf32>
  }
}
