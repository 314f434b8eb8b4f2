flow.kernel private @double(%t: tensor<16xf32>) -> tensor<16xf32> {
  %sum = linalg.add ins(%t, %t : tensor<16xf32>, tensor<16xf32>) outs(%t : tensor<16xf32>) -> tensor<16xf32>
  return %sum : tensor<16xf32>
}

func.func @main(%x: f32, %grow: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %start = tensor.splat %x : tensor<16xf32>
  %end = flow.repeat 3 times(%start) : (tensor<16xf32>) -> tensor<16xf32> {
  ^bb0(%t: tensor<16xf32>):
    %next = flow.either %grow -> tensor<16xf32> {
      %doubled = flow.launch @double(%t) : (tensor<16xf32>) -> tensor<16xf32>
      flow.yield %doubled : tensor<16xf32>
    } or {
      flow.yield %t : tensor<16xf32>
    }
    flow.yield %next : tensor<16xf32>
  }
  %view = flow.alias %end : tensor<16xf32>
  %first = tensor.extract %view[%c0] : tensor<16xf32>
  return %first : f32
}
