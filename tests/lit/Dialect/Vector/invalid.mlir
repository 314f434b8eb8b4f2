// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @read_indices(%t: tensor<3x3xi8>, %i: index, %p: i8) {
  // expected-error @+1 {{requires 2 indices}}
  %0 = vector.transfer_read %t[%i], %p : tensor<3x3xi8>, vector<3xi8>
  return
}

// -----

func.func @read_rank(%t: tensor<3xi8>, %i: index, %p: i8) {
  // expected-error @+1 {{expected a custom permutation_map}}
  %0 = vector.transfer_read %t[%i], %p : tensor<3xi8>, vector<3x3xi8>
  return
}

// -----

func.func @write_broadcast(%b: memref<3xi8>, %i: index, %v: vector<3xi8>) {
  // expected-error @+1 {{should not have broadcast dimensions}}
  vector.transfer_write %v, %b[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<3xi8>, memref<3xi8>
  return
}

// -----

func.func @mask_shape(%v: vector<3xi8>, %m: vector<2xi1>) {
  // expected-error @+1 {{expects a 'vector<3xi1>' mask}}
  %0 = vector.mask %m { vector.reduction <or>, %v : vector<3xi8> into i8 } : vector<2xi1> -> i8
  return
}

// -----

func.func @not_maskable(%v: vector<3xi8>, %m: vector<3xi1>) {
  // expected-error @+1 {{expects a MaskableOpInterface}}
  %0 = vector.mask %m { arith.ori %v, %v : vector<3xi8> } : vector<3xi1> -> vector<3xi8>
  return
}

// -----

func.func @strided_load(%b: memref<6xi8, strided<[3]>>, %i: index) {
  // expected-error @+1 {{most minor memref dim must have unit stride}}
  %0 = vector.load %b[%i] : memref<6xi8, strided<[3]>>, vector<2xi8>
  return
}

// -----

func.func @odd_alignment(%b: memref<6xi8>, %i: index) {
  // expected-error @+1 {{whose value is a power of two}}
  %0 = vector.load %b[%i] {alignment = 6} : memref<6xi8>, vector<2xi8>
  return
}

// -----

func.func @extract_outside(%v: vector<3xi8>) {
  // expected-error @+1 {{expected position attribute #1 to be a non-negative integer}}
  %0 = vector.extract %v[3] : i8 from vector<3xi8>
  return
}

// -----

func.func @slice_outside(%v: vector<3xi8>) {
  // expected-error @+1 {{expected sum(offsets, sizes) dimension 0 to be confined to [1, 4)}}
  %0 = vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [1]} : vector<3xi8> to vector<2xi8>
  return
}

// -----

func.func @broadcast_scalable(%v: vector<[1]xi8>) {
  // expected-error @+1 {{dimension mismatch ([1] vs. [3])}}
  %0 = vector.broadcast %v : vector<[1]xi8> to vector<[3]xi8>
  return
}

// -----

func.func @shape_cast_count(%v: vector<3xi8>) {
  // expected-error @+1 {{different number of elements at source (3) and result (4)}}
  %0 = vector.shape_cast %v : vector<3xi8> to vector<2x2xi8>
  return
}

// -----

func.func @shuffle_outside(%v: vector<3xi8>) {
  // expected-error @+1 {{mask index #2 out of range}}
  %0 = vector.shuffle %v, %v [0, 6] : vector<3xi8>, vector<3xi8>
  return
}

// -----

func.func @float_kind(%v: vector<3xi8>) {
  // expected-error @+1 {{unsupported reduction type 'i8' for kind 'minnumf'}}
  %0 = vector.reduction <minnumf>, %v : vector<3xi8> into i8
  return
}

// -----

func.func @partial_scalable_mask() {
  // expected-error @+1 {{only supports 'none set' or 'all set' scalable dimensions}}
  %0 = vector.constant_mask [1] : vector<[3]xi1>
  return
}

// -----

func.func @huge_element_list(%x: i8) {
  // expected-error @+1 {{custom op 'vector.from_elements'}}
  %0 = vector.from_elements %x : vector<1000000x1000000xi8>
  return
}
