#loc1 = loc("examples/export_cache.py":17:0)
#loc3 = loc("examples/export_cache.py":19:0)
#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<64x16xf32> loc("examples/export_cache.py":17:0), %arg1: tensor<1xi64> loc("examples/export_cache.py":17:0), %arg2: tensor<1x16xf32> loc("examples/export_cache.py":17:0)) -> (tensor<64x16xf32>, tensor<1x3xi64>) {
    %cst = arith.constant 0.000000e+00 : f32 loc(#loc2)
    %expanded = tensor.expand_shape %arg1 [[0, 1]] output_shape [1, 1] : tensor<1xi64> into tensor<1x1xi64> loc(#loc1)
    %expanded_0 = tensor.expand_shape %arg2 [[0], [1, 2]] output_shape [1, 1, 16] : tensor<1x16xf32> into tensor<1x1x16xf32> loc(#loc1)
    %0 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%expanded_0, %expanded : tensor<1x1x16xf32>, tensor<1x1xi64>) outs(%arg0 : tensor<64x16xf32>) {
    ^bb0(%arg3: f32 loc("examples/export_cache.py":17:0), %arg4: f32 loc("examples/export_cache.py":17:0)):
      tm_tensor.yield %arg3 : f32 loc(#loc1)
    } -> tensor<64x16xf32> loc(#loc1)
    %1 = tensor.empty() : tensor<16x64xf32> loc(#loc2)
    %transposed = linalg.transpose ins(%0 : tensor<64x16xf32>) outs(%1 : tensor<16x64xf32>) permutation = [1, 0]  loc(#loc2)
    %2 = tensor.empty() : tensor<1x64xf32> loc(#loc2)
    %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<1x64xf32>) -> tensor<1x64xf32> loc(#loc2)
    %4 = linalg.matmul ins(%arg2, %transposed : tensor<1x16xf32>, tensor<16x64xf32>) outs(%3 : tensor<1x64xf32>) -> tensor<1x64xf32> loc(#loc2)
    %5 = tensor.empty() : tensor<1x64xi64> loc(#loc3)
    %6 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel"]} outs(%5 : tensor<1x64xi64>) {
    ^bb0(%out: i64 loc("examples/export_cache.py":19:0)):
      %8 = linalg.index 1 : index loc(#loc3)
      %9 = arith.index_cast %8 : index to i64 loc(#loc3)
      linalg.yield %9 : i64 loc(#loc3)
    } -> tensor<1x64xi64> loc(#loc3)
    %7:2 = tm_tensor.sort dimension(1) outs(%4, %6 : tensor<1x64xf32>, tensor<1x64xi64>) {
    ^bb0(%arg3: f32 loc("examples/export_cache.py":19:0), %arg4: f32 loc("examples/export_cache.py":19:0), %arg5: i64 loc("examples/export_cache.py":19:0), %arg6: i64 loc("examples/export_cache.py":19:0)):
      %8 = arith.cmpf oge, %arg3, %arg4 : f32 loc(#loc3)
      tm_tensor.yield %8 : i1 loc(#loc3)
    } -> tensor<1x64xf32>, tensor<1x64xi64> loc(#loc3)
    %extracted_slice = tensor.extract_slice %7#1[0, 0] [1, 3] [1, 1] : tensor<1x64xi64> to tensor<1x3xi64> loc(#loc3)
    return %0, %extracted_slice : tensor<64x16xf32>, tensor<1x3xi64> loc(#loc3)
  } loc(#loc1)
} loc(#loc)
#loc = loc(unknown)
#loc2 = loc("examples/export_cache.py":18:0)
