func.func @main(%rows: tensor<?x16xf32>) -> f32 {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %twice = tensor.concat dim(0) %rows, %rows : (tensor<?x16xf32>, tensor<?x16xf32>) -> tensor<?x16xf32>
  %sum = linalg.reduce { arith.addf } ins(%twice : tensor<?x16xf32>) outs(%zero : tensor<f32>) dimensions = [0, 1]
  %result = tensor.extract %sum[] : tensor<f32>
  return %result : f32
}
