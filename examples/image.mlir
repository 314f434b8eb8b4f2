!icon = !image.plane<4, 6>

func.func @two_icons(%pixels: tensor<4x6xf32>) -> (!icon, !icon) {
  %blank = image.from_tensor %pixels : !icon
  %dotted = image.paint #image.dot<column = 2, row = 1, ink = white> on %blank : !icon
  return %blank, %dotted : !icon, !icon
}
