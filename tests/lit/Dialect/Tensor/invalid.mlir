// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @cast_changes_size(%t: tensor<3xi8>) {
  // expected-error @+1 {{operand type 'tensor<3xi8>' and result type 'tensor<5xi8>' are cast incompatible}}
  %0 = tensor.cast %t : tensor<3xi8> to tensor<5xi8>
  return
}

// -----

func.func @bitcast_changes_width(%t: tensor<3xi8>) {
  // expected-error @+1 {{operand type 'tensor<3xi8>' and result type 'tensor<3xf16>' are cast incompatible}}
  %0 = tensor.bitcast %t : tensor<3xi8> to tensor<3xf16>
  return
}

// -----

func.func @dim_of_scalar(%t: tensor<i8>, %i: index) {
  // expected-error @+1 {{operand #0 must be non-0-ranked or unranked tensor, but got 'tensor<i8>'}}
  %0 = tensor.dim %t, %i : tensor<i8>
  return
}

// -----

func.func @empty_lacks_size(%n: index) {
  // expected-error @+1 {{incorrect number of dynamic sizes, has 1, expected 2}}
  %0 = tensor.empty(%n) : tensor<?x?xi8>
  return
}

// -----

func.func @splat_has_spare_size(%x: i8, %n: index) {
  // expected-error @+1 {{incorrect number of dynamic sizes, has 1, expected 0}}
  %0 = tensor.splat %x[%n] : tensor<3xi8>
  return
}

// -----

func.func @extract_lacks_index(%t: tensor<3xi8>) {
  // expected-error @+1 {{incorrect number of indices for extract_element}}
  %0 = tensor.extract %t[] : tensor<3xi8>
  return
}

// -----

func.func @insert_has_spare_index(%t: tensor<i8>, %x: i8, %i: index) {
  // expected-error @+1 {{incorrect number of indices}}
  %0 = tensor.insert %x into %t[%i] : tensor<i8>
  return
}

// -----

func.func @generate_yields_other_type() {
  // expected-error @+1 {{body must be terminated with a `yield` operation of the tensor element type}}
  %0 = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xi8>
  return
}

// -----

func.func @slice_lacks_dimension(%t: tensor<3x3xi8>) {
  // expected-error @+1 {{expected 2 offset values, got 1}}
  %0 = tensor.extract_slice %t[0][1][1] : tensor<3x3xi8> to tensor<1xi8>
  return
}

// -----

func.func @slice_drops_wide_dimension(%t: tensor<3x3xi8>) {
  // expected-error @+1 {{expected type to be 'tensor<2x2xi8>' or a rank-reduced version. (size mismatch)}}
  %0 = tensor.extract_slice %t[0, 0][2, 2][1, 1] : tensor<3x3xi8> to tensor<2xi8>
  return
}

// -----

func.func @negative_offset(%t: tensor<3xi8>) {
  // expected-error @+1 {{expected offsets to be non-negative, but got -2}}
  %0 = tensor.extract_slice %t[-2][1][1] : tensor<3xi8> to tensor<1xi8>
  return
}

// -----

func.func @stride_leaves_tensor(%s: tensor<3xi8>, %t: tensor<6xi8>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 6 >= 6}}
  %0 = tensor.insert_slice %s into %t[0][3][3] : tensor<3xi8> into tensor<6xi8>
  return
}

// -----

func.func @groups_out_of_order(%t: tensor<2x3xi8>) {
  // expected-error @+1 {{expected reassociation map #0 to be valid and contiguous.}}
  %0 = tensor.collapse_shape %t [[1, 0]] : tensor<2x3xi8> into tensor<6xi8>
  return
}

// -----

func.func @collapse_invents_size(%t: tensor<?x3xi8>) {
  // expected-error @+1 {{expected dimension 0 of collapsed type to be dynamic since one or more of the corresponding dimensions in the expanded type is dynamic}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x3xi8> into tensor<6xi8>
  return
}

// -----

func.func @expand_loses_elements(%t: tensor<7xi8>) {
  // expected-error @+1 {{expected dimension 0 of collapsed type to be static value of 6}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<7xi8> into tensor<2x3xi8>
  return
}

// -----

func.func @reshape_to_other_rank(%t: tensor<6xi8>, %s: tensor<3xi32>) {
  // expected-error @+1 {{length of shape operand differs from the result's tensor rank}}
  %0 = tensor.reshape %t(%s) : (tensor<6xi8>, tensor<3xi32>) -> tensor<?x?xi8>
  return
}

// -----

func.func @pad_to_wrong_size(%t: tensor<3xi8>, %x: i8) {
  // expected-error @+1 {{specified type 'tensor<4xi8>' does not match the inferred type 'tensor<5xi8>'}}
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<3xi8> to tensor<4xi8>
  return
}

// -----

func.func @concat_of_ragged_inputs(%a: tensor<1x2xi8>, %b: tensor<1x3xi8>) {
  // expected-error @+1 {{static concatenation size mismatch along non-concatenated dimension 1}}
  %0 = tensor.concat dim(0) %a, %b : (tensor<1x2xi8>, tensor<1x3xi8>) -> tensor<2x?xi8>
  return
}

// -----

func.func @gather_repeats_dimension(%t: tensor<3x3xi8>, %at: tensor<2xindex>) {
  // expected-error @+1 {{gather_dims values must be strictly increasing}}
  %0 = tensor.gather %t[%at] gather_dims([1, 1]) : (tensor<3x3xi8>, tensor<2xindex>) -> tensor<i8>
  return
}

// -----

func.func @scatter_may_collide(%s: tensor<i8>, %t: tensor<3xi8>, %at: tensor<1xindex>) {
  // expected-error @+1 {{requires 'unique' attribute to be set}}
  %0 = tensor.scatter %s into %t[%at] scatter_dims([0]) : (tensor<i8>, tensor<3xi8>, tensor<1xindex>) -> tensor<3xi8>
  return
}

// -----

func.func @far_too_few_elements(%x: i8) {
  // expected-error @+1 {{got 1 operands and 1000000000000 types}}
  %0 = tensor.from_elements %x : tensor<1000000000000xi8>
  return
}
