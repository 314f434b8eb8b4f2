// RUN: mlopt %s --stablehlo-legalize-to-linalg --split-input-file --verify-semantics --mlir-print-local-scope | FileCheck %s

// A broadcast, a transpose and a splat take no tensor.
// CHECK-LABEL: @views
// CHECK:         %[[TWO:.*]] = arith.constant 2.0
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1)>,
// CHECK-SAME:      ins(%arg0, %arg1 :
// CHECK:         linalg.generic
// CHECK:           arith.mulf %in, %[[TWO]]
// CHECK-NOT:     linalg.generic
func.func @views(%m: tensor<3x2xf32>, %v: tensor<3xf32>) -> tensor<2x3xf32> {
  %two = stablehlo.constant dense<2.0> : tensor<2x3xf32>
  %t = stablehlo.transpose %m, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %row = stablehlo.broadcast_in_dim %v, dims = [1] : (tensor<3xf32>) -> tensor<1x3xf32>
  %rows = stablehlo.broadcast_in_dim %row, dims = [0, 1] : (tensor<1x3xf32>) -> tensor<2x3xf32>
  %sum = stablehlo.add %t, %rows : tensor<2x3xf32>
  %r = stablehlo.multiply %sum, %two : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @reshape_and_pad
// CHECK:         tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<2x3x4xui8> into tensor<2x12xui8>
// CHECK:         tensor.expand_shape %{{.*}} {{\[}}[0], [1, 2]] output_shape [2, 6, 2]
// CHECK:         tensor.pad %{{.*}} low[1, 0, 0] high[0, 0, 0]
// CHECK:         tensor.extract_slice %{{.*}}[0, 2, 0] [3, 4, 2]
func.func @reshape_and_pad(%t: tensor<2x3x4xui8>, %z: tensor<ui8>) -> tensor<3x4x2xui8> {
  %s = stablehlo.reshape %t : (tensor<2x3x4xui8>) -> tensor<2x6x2xui8>
  %r = stablehlo.pad %s, %z, low = [1, -2, 0], high = [0, 0, 0], interior = [0, 0, 0]
    : (tensor<2x6x2xui8>, tensor<ui8>) -> tensor<3x4x2xui8>
  return %r : tensor<3x4x2xui8>
}

// -----

// CHECK-LABEL: @narrow_dot
// CHECK:         linalg.fill {{.*}} -> tensor<2xf32>
// CHECK:         iterator_types = ["parallel", "reduction"]
// CHECK:         arith.truncf %in : f32 to bf16
func.func @narrow_dot(%m: tensor<2x64xbf16>, %v: tensor<64xbf16>) -> tensor<2xbf16> {
  %r = stablehlo.dot %m, %v : (tensor<2x64xbf16>, tensor<64xbf16>) -> tensor<2xbf16>
  return %r : tensor<2xbf16>
}

// -----

// The limit and the weights stay outside, and the counter is the loop's own.
// CHECK-LABEL: @counted(%arg0: tensor<i32>, %arg1: tensor<4xi32>, %arg2: tensor<4xi32> {bufferization.writable = false})
// CHECK:         scf.for %{{.*}} iter_args(%{{[a-z0-9]*}} = %arg2) -> (tensor<4xi32>)
// CHECK-NOT:     scf.while
func.func @counted(%n: tensor<i32>, %w: tensor<4xi32>, %x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:4 = stablehlo.while(%i = %zero, %limit = %n, %weights = %w, %sum = %x) : tensor<i32>, tensor<i32>, tensor<4xi32>, tensor<4xi32>
  cond {
    %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %new = stablehlo.add %sum, %weights : tensor<4xi32>
    stablehlo.return %next, %limit, %weights, %new : tensor<i32>, tensor<i32>, tensor<4xi32>, tensor<4xi32>
  }
  return %r#3 : tensor<4xi32>
}

// -----

// This counter wraps around before it is seen to pass its limit.
// CHECK-LABEL: @wrapping
// CHECK:         scf.while (%{{.*}}) : (i8) -> i8
func.func @wrapping() -> tensor<i8> {
  %zero = stablehlo.constant dense<0> : tensor<i8>
  %r = stablehlo.while(%i = %zero) : tensor<i8>
  cond {
    %limit = stablehlo.constant dense<127> : tensor<i8>
    %more = stablehlo.compare LT, %i, %limit : (tensor<i8>, tensor<i8>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %step = stablehlo.constant dense<3> : tensor<i8>
    %next = stablehlo.add %i, %step : tensor<i8>
    stablehlo.return %next : tensor<i8>
  }
  return %r : tensor<i8>
}

// -----

// CHECK-LABEL: @cumsum
// CHECK-NOT:     tensor.pad
// CHECK:         scf.for
func.func @cumsum(%t: tensor<9xf32>) -> tensor<9xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %r = "stablehlo.reduce_window"(%t, %zero) <{window_dimensions = array<i64: 9>, padding = dense<[[8, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<9xf32>, tensor<f32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}

// -----

// A callee in a payload is copied in as scalars, whether it was lowered before or not.
// CHECK-LABEL: @calls_in_a_body
// CHECK:         ^bb0(%in: i32, %out: i32):
// CHECK-NEXT:      arith.subi %out, %in
// CHECK-NEXT:      arith.muli
// CHECK-NEXT:      linalg.yield
func.func private @before(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %r = stablehlo.subtract %a, %b : tensor<i32>
  return %r : tensor<i32>
}
func.func @calls_in_a_body(%t: tensor<5xi32>, %init: tensor<i32>) -> tensor<i32> {
  %r = stablehlo.reduce(%t init: %init) across dimensions = [0] : (tensor<5xi32>, tensor<i32>) -> tensor<i32>
   reducer(%a: tensor<i32>, %b: tensor<i32>) {
    %x = func.call @before(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %y = stablehlo.composite "my.square" %x {decomposition = @after} : (tensor<i32>) -> tensor<i32>
    stablehlo.return %y : tensor<i32>
  }
  return %r : tensor<i32>
}
func.func private @after(%a: tensor<i32>) -> tensor<i32> {
  %r = stablehlo.multiply %a, %a : tensor<i32>
  return %r : tensor<i32>
}

// -----

// As jax.export prints it. The shape never reaches memory.
// CHECK-LABEL: @symbolic_shape
// CHECK:         %[[B:.*]] = tensor.dim %arg0
// CHECK:         cf.assert %{{.*}}, "b is {0}"
// CHECK-NOT:     tensor.from_elements
// CHECK:         tensor.empty(%[[B]]) : tensor<?x4xf32>
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0, %arg1 :
func.func @symbolic_shape(%x: tensor<?x4xf32>, %bias: tensor<4xf32>) -> tensor<?x4xf32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %four = stablehlo.constant dense<4> : tensor<1xi32>
  %b = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x4xf32>) -> tensor<i32>
  %ok = stablehlo.compare GE, %b, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%ok, %b) {error_message = "b is {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  %b1 = stablehlo.reshape %b : (tensor<i32>) -> tensor<1xi32>
  %shape = stablehlo.concatenate %b1, %four, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %rows = stablehlo.dynamic_broadcast_in_dim %bias, %shape, dims = [1] : (tensor<4xf32>, tensor<2xi32>) -> tensor<?x4xf32>
  %r = stablehlo.add %x, %rows : tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// -----

// CHECK-NOT:   sdy
// CHECK-LABEL: func.func @annotated(%arg0: tensor<4xf32> {{.*}}) -> tensor<4xf32> {
// CHECK-NEXT:    %[[R:.*]] = call @first(%arg0, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT:    return %[[R]]
// CHECK:       func.func private @first(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT:    return %arg0
sdy.mesh @mesh = <["x"=1]>
func.func @annotated(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xf32> {
  %a = sdy.sharding_constraint %x <@mesh, [{"x"}]> : tensor<4xf32>
  %b = stablehlo.custom_call @Sharding(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %c = stablehlo.optimization_barrier %b : tensor<4xf32>
  %token = stablehlo.create_token : !stablehlo.token
  %all = stablehlo.tuple %token, %c, %x : tuple<!stablehlo.token, tensor<4xf32>, tensor<4xf32>>
  %r = func.call @first(%all) : (tuple<!stablehlo.token, tensor<4xf32>, tensor<4xf32>>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func private @first(%all: tuple<!stablehlo.token, tensor<4xf32>, tensor<4xf32>>) -> tensor<4xf32> {
  %r = stablehlo.get_tuple_element %all[1] : (tuple<!stablehlo.token, tensor<4xf32>, tensor<4xf32>>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// CHECK-LABEL: @custom_calls
// CHECK-NOT:     stablehlo
func.func @custom_calls(%t: tensor<2x5xf32>) -> (tensor<2x3xi32>, tensor<2x2xf32>, tensor<2x5xf32>) {
  %top:2 = stablehlo.custom_call @mhlo.topk(%t) {mhlo.attributes = {k = 3 : i64}} : (tensor<2x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %near = stablehlo.custom_call @ApproxTopK(%t, %zero) {called_computations = [@above], mhlo.backend_config = {reduction_dim = 1 : i64}}
    : (tensor<2x5xf32>, tensor<f32>) -> tensor<2x2xf32>
  %window = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %ones = stablehlo.constant dense<1> : tensor<2xi32>
  %margins = stablehlo.constant dense<[[0, 0], [1, 0]]> : tensor<2x2xi32>
  %sums = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%t, %zero, %window, %ones, %ones, %ones, %margins) {called_computations = [@plus]}
    : (tensor<2x5xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<2x5xf32>
  return %top#1, %near, %sums : tensor<2x3xi32>, tensor<2x2xf32>, tensor<2x5xf32>
}
func.func private @above(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {
  %r = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  stablehlo.return %r : tensor<i1>
}
func.func private @plus(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %r = stablehlo.add %a, %b : tensor<f32>
  return %r : tensor<f32>
}

// -----

// CHECK-LABEL: @transforms_and_norms
// CHECK-NOT:     stablehlo
func.func @transforms_and_norms(%t: tensor<3x6xf32>, %v: tensor<3xf32>) -> (tensor<3x4xcomplex<f32>>, tensor<3x7xf32>, tensor<3x6xf32>, tensor<3xf32>) {
  %spectrum = stablehlo.fft %t, type = RFFT, length = [3, 6] : (tensor<3x6xf32>) -> tensor<3x4xcomplex<f32>>
  %signal = stablehlo.fft %spectrum, type = IRFFT, length = [3, 7] : (tensor<3x4xcomplex<f32>>) -> tensor<3x7xf32>
  %n:3 = "stablehlo.batch_norm_training"(%t, %v, %v) <{epsilon = 0.01 : f32, feature_index = 0 : i64}>
    : (tensor<3x6xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<3x6xf32>, tensor<3xf32>, tensor<3xf32>)
  %r = "stablehlo.batch_norm_inference"(%n#0, %v, %v, %n#1, %n#2) <{epsilon = 0.01 : f32, feature_index = 0 : i64}>
    : (tensor<3x6xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<3x6xf32>
  return %spectrum, %signal, %r, %n#2 : tensor<3x4xcomplex<f32>>, tensor<3x7xf32>, tensor<3x6xf32>, tensor<3xf32>
}

// -----

// A negative counter is a large index once it is unsigned.
// CHECK-LABEL: @counter_as_unsigned
// CHECK:         arith.index_castui
func.func @counter_as_unsigned(%t: tensor<4xi32>) -> tensor<1xi32> {
  %start = stablehlo.constant dense<-3> : tensor<i8>
  %stop = stablehlo.constant dense<0> : tensor<i8>
  %one = stablehlo.constant dense<1> : tensor<i8>
  %none = stablehlo.constant dense<0> : tensor<1xi32>
  %r:2 = stablehlo.while(%i = %start, %last = %none) : tensor<i8>, tensor<1xi32>
  cond {
    %more = stablehlo.compare LT, %i, %stop : (tensor<i8>, tensor<i8>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %at = stablehlo.convert %i : (tensor<i8>) -> tensor<ui8>
    %x = stablehlo.dynamic_slice %t, %at, sizes = [1] : (tensor<4xi32>, tensor<ui8>) -> tensor<1xi32>
    %next = stablehlo.add %i, %one : tensor<i8>
    stablehlo.return %next, %x : tensor<i8>, tensor<1xi32>
  }
  return %r#1 : tensor<1xi32>
}

// -----

// A size that is computed in a branch is not used after it.
// CHECK-LABEL: @reshaped_in_a_branch
// CHECK:         %[[N:.*]] = tensor.dim %arg0
// CHECK:         tensor.empty(%[[N]])
func.func @reshaped_in_a_branch(%t: tensor<?xf32>, %p: tensor<i1>) -> tensor<?xf32> {
  %same = "stablehlo.if"(%p) ({
    %n = stablehlo.get_dimension_size %t, dim = 0 : (tensor<?xf32>) -> tensor<i32>
    %size = stablehlo.abs %n : tensor<i32>
    %shape = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
    %flat = stablehlo.dynamic_reshape %t, %shape : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
    stablehlo.return %flat : tensor<?xf32>
  }, {
    stablehlo.return %t : tensor<?xf32>
  }) : (tensor<i1>) -> tensor<?xf32>
  %r = stablehlo.add %t, %same : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// CHECK-LABEL: @token_before_a_pin(%arg0: tensor<4xf32> {tf.aliasing_output = 0 : i32}) -> tensor<4xf32>
func.func @token_before_a_pin(%token: !stablehlo.token, %t: tensor<4xf32> {tf.aliasing_output = 1 : i32}) -> (!stablehlo.token, tensor<4xf32>) {
  %r = stablehlo.negate %t : tensor<4xf32>
  return %token, %r : !stablehlo.token, tensor<4xf32>
}
