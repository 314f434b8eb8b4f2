func.func @update(%t: tensor<4xf32>, %x: f32, %i: index, %j: index) -> (f32, f32) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%j] : tensor<4xf32>
  %new = tensor.extract %u[%j] : tensor<4xf32>
  return %old, %new : f32, f32
}
