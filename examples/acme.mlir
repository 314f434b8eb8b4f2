func.func @clipped_sum(%a: tensor<64xf32>, %b: tensor<64xf32>, %i: index) -> f32 {
  %empty = tensor.empty() : tensor<64xf32>
  %sum = "acme.add"(%a, %b, %empty) : (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %clipped = "acme.clip"(%sum) <{limit = 6.0 : f32}> : (tensor<64xf32>) -> tensor<64xf32>
  %x = tensor.extract %clipped[%i] : tensor<64xf32>
  return %x : f32
}
