// Input for the plug-in in dsp.py.

// %squares dies at the second op, which overwrites it. So one buffer serves, though the program names two.
func.func @fourth_power(%signal: tensor<256xf32>) -> tensor<256xf32> {
  %a = tensor.empty() : tensor<256xf32>
  %squares = dsp.square %signal into %a : tensor<256xf32>
  %b = tensor.empty() : tensor<256xf32>
  %fourths = dsp.square %squares into %b : tensor<256xf32>
  return %fourths : tensor<256xf32>
}
