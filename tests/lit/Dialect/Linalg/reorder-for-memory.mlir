// RUN: mlopt %s --split-input-file --reorder-for-memory=extra-work=1000 --verify-semantics | FileCheck %s

// Each large tensor is used up before the next is made.
// CHECK-LABEL: func @one_at_a_time
//       CHECK:   math.exp
//       CHECK:   linalg.reduce
//       CHECK:   math.sin
//       CHECK:   linalg.reduce
func.func @one_at_a_time(%x: tensor<256xf32>, %sum: tensor<f32>) -> tensor<f32> {
  %a = math.exp %x : tensor<256xf32>
  %b = math.sin %x : tensor<256xf32>
  %s = linalg.reduce { arith.addf } ins(%a : tensor<256xf32>) outs(%sum : tensor<f32>) dimensions = [0]
  %t = linalg.reduce { arith.addf } ins(%b : tensor<256xf32>) outs(%s : tensor<f32>) dimensions = [0]
  return %t : tensor<f32>
}

// -----

// Effects keep their order, and the read that the assertion guards stays behind it.
// CHECK-LABEL: func @guarded
//       CHECK:   vector.print %arg1
//       CHECK:   cf.assert
//       CHECK:   tensor.extract
//       CHECK:   vector.print
func.func @guarded(%x: tensor<256xf32>, %i: index) {
  %size = arith.constant 256 : index
  %a = math.exp %x : tensor<256xf32>
  vector.print %i : index
  %inside = arith.cmpi ult, %i, %size : index
  cf.assert %inside, "outside"
  %element = tensor.extract %a[%i] : tensor<256xf32>
  vector.print %element : f32
  return
}

// -----

// The exponentials are computed again, and are not kept beside the sines.
// CHECK-LABEL: func @computed_again
//       CHECK:   math.exp
//       CHECK:   math.sin
//       CHECK:   math.exp
func.func @computed_again(%x: tensor<256xf32>, %sum: tensor<f32>) -> tensor<f32> {
  %a = math.exp %x : tensor<256xf32>
  %s = linalg.reduce { arith.addf } ins(%a : tensor<256xf32>) outs(%sum : tensor<f32>) dimensions = [0]
  %b = math.sin %x : tensor<256xf32>
  %t = linalg.reduce { arith.addf } ins(%b : tensor<256xf32>) outs(%s : tensor<f32>) dimensions = [0]
  %u = linalg.reduce { arith.maximumf } ins(%a : tensor<256xf32>) outs(%t : tensor<f32>) dimensions = [0]
  return %u : tensor<f32>
}
