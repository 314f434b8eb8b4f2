// RUN: mlopt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @mask_of_constants(
// CHECK-NEXT: vector.constant_mask [2, 5]
func.func @mask_of_constants() -> vector<3x5xi1> {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %0 = vector.create_mask %c2, %c9 : vector<3x5xi1>
  return %0 : vector<3x5xi1>
}

// CHECK-LABEL: func @mask_of_vscale(
// CHECK-NEXT: arith.constant dense<true>
func.func @mask_of_vscale() -> vector<[2]xi1> {
  %c2 = arith.constant 2 : index
  %0 = vector.vscale
  %1 = arith.muli %0, %c2 : index
  %2 = vector.create_mask %1 : vector<[2]xi1>
  return %2 : vector<[2]xi1>
}

// CHECK-LABEL: func @row_of_mask(
// CHECK-NEXT: %cst = arith.constant dense<false>
// CHECK-NEXT: %0 = vector.create_mask %arg0 : vector<5xi1>
// CHECK-NEXT: return %0, %cst
func.func @row_of_mask(%n: index) -> (vector<5xi1>, vector<5xi1>) {
  %c2 = arith.constant 2 : index
  %0 = vector.create_mask %c2, %n : vector<3x5xi1>
  %1 = vector.extract %0[1] : vector<5xi1> from vector<3x5xi1>
  %2 = vector.extract %0[2] : vector<5xi1> from vector<3x5xi1>
  return %1, %2 : vector<5xi1>, vector<5xi1>
}

// CHECK-LABEL: func @rearranged_mask(
// CHECK-NEXT: vector.create_mask %arg1, %arg0 : vector<5x3xi1>
func.func @rearranged_mask(%m: index, %n: index) -> vector<5x3xi1> {
  %c1 = arith.constant 1 : index
  %0 = vector.create_mask %m, %n, %c1 : vector<3x5x1xi1>
  %1 = vector.shape_cast %0 : vector<3x5x1xi1> to vector<3x5xi1>
  %2 = vector.transpose %1, [1, 0] : vector<3x5xi1> to vector<5x3xi1>
  return %2 : vector<5x3xi1>
}

// CHECK-LABEL: func @slice_of_mask(
// CHECK-NEXT: vector.constant_mask [2] : vector<3xi1>
func.func @slice_of_mask() -> vector<3xi1> {
  %0 = vector.constant_mask [4] : vector<7xi1>
  %1 = vector.extract_strided_slice %0 {offsets = [2], sizes = [3], strides = [1]} : vector<7xi1> to vector<3xi1>
  return %1 : vector<3xi1>
}

// CHECK-LABEL: func @extract_through_transpose(
// CHECK-NEXT: return %arg1
func.func @extract_through_transpose(%v: vector<2x3xi8>, %x: i8, %y: i8) -> i8 {
  %0 = vector.insert %x, %v[1, 2] : i8 into vector<2x3xi8>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %2 = vector.insert %y, %1[1, 1] : i8 into vector<3x2xi8>
  %3 = vector.extract %2[2, 1] : i8 from vector<3x2xi8>
  return %3 : i8
}

// CHECK-LABEL: func @poison_position(
// CHECK-NEXT: ub.poison : i8
func.func @poison_position(%v: vector<3xi8>) -> i8 {
  %0 = vector.extract %v[-1] : i8 from vector<3xi8>
  return %0 : i8
}

// CHECK-LABEL: func @inserts_fill_vector(
// CHECK-NEXT: vector.from_elements %arg2, %arg1
func.func @inserts_fill_vector(%v: vector<2xi8>, %x: i8, %y: i8) -> vector<2xi8> {
  %0 = vector.insert %x, %v[1] : i8 into vector<2xi8>
  %1 = vector.insert %y, %0[0] : i8 into vector<2xi8>
  return %1 : vector<2xi8>
}

// CHECK-LABEL: func @elements_of_row(
// CHECK-NEXT: %0 = vector.extract %arg0[2]
// CHECK-NEXT: vector.shape_cast %0
func.func @elements_of_row(%v: vector<3x2xi8>) -> vector<2x1xi8> {
  %0 = vector.extract %v[2, 0] : i8 from vector<3x2xi8>
  %1 = vector.extract %v[2, 1] : i8 from vector<3x2xi8>
  %2 = vector.from_elements %0, %1 : vector<2x1xi8>
  return %2 : vector<2x1xi8>
}

// CHECK-LABEL: func @elements_of_broadcast(
// CHECK-NEXT: %0:2 = vector.to_elements %arg0
// CHECK-NEXT: return %0#0, %0#1
func.func @elements_of_broadcast(%v: vector<2x1xi8>) -> (i8, i8) {
  %0 = vector.broadcast %v : vector<2x1xi8> to vector<2x2xi8>
  %1:4 = vector.to_elements %0 : vector<2x2xi8>
  return %1#1, %1#2 : i8, i8
}

// CHECK-LABEL: func @huge_splat_stays(
// CHECK-NEXT: arith.constant 1 : i8
// CHECK-NEXT: arith.constant dense<0>
// CHECK-NEXT: vector.insert
func.func @huge_splat_stays(%x: i8) -> vector<1000000x1000000xi8> {
  %one = arith.constant 1 : i8
  %zeros = arith.constant dense<0> : vector<1000000x1000000xi8>
  %0 = vector.insert %one, %zeros[3, 4] : i8 into vector<1000000x1000000xi8>
  return %0 : vector<1000000x1000000xi8>
}

// CHECK-LABEL: func @widen_splat(
// CHECK-NEXT: arith.constant dense<771>
func.func @widen_splat() -> vector<1xi16> {
  %0 = arith.constant dense<3> : vector<2xi8>
  %1 = vector.bitcast %0 : vector<2xi8> to vector<1xi16>
  return %1 : vector<1xi16>
}

// CHECK-LABEL: func @shuffle_alternates(
// CHECK-NEXT: vector.interleave %arg0, %arg1
func.func @shuffle_alternates(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<4xi8> {
  %0 = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xi8>, vector<2xi8>
  return %0 : vector<4xi8>
}

// CHECK-LABEL: func @steps_below_limit(
// CHECK-NEXT: arith.constant dense<true>
func.func @steps_below_limit() -> vector<3xi1> {
  %limit = arith.constant dense<3> : vector<3xindex>
  %0 = vector.step : vector<3xindex>
  %1 = arith.cmpi ult, %0, %limit : vector<3xindex>
  return %1 : vector<3xi1>
}

// CHECK-LABEL: func @gather_to_load(
// CHECK-NEXT: vector.load %arg0[%arg1]
func.func @gather_to_load(%b: memref<9xi8>, %i: index, %v: vector<3xi8>) -> vector<3xi8> {
  %all = vector.constant_mask [3] : vector<3xi1>
  %steps = vector.step : vector<3xindex>
  %0 = vector.gather %b[%i] [%steps], %all, %v : memref<9xi8>, vector<3xindex>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: func @store_no_lane(
// CHECK-NEXT: return
func.func @store_no_lane(%b: memref<9xi8>, %i: index, %v: vector<3xi8>) {
  %none = vector.constant_mask [0] : vector<3xi1>
  vector.compressstore %b[%i], %none, %v : memref<9xi8>, vector<3xi1>, vector<3xi8>
  return
}

// CHECK-LABEL: func @mask_all_lanes(
// CHECK-NEXT: %0 = vector.reduction <xor>
func.func @mask_all_lanes(%v: vector<3xi8>) -> i8 {
  %all = vector.constant_mask [3] : vector<3xi1>
  %0 = vector.mask %all { vector.reduction <xor>, %v : vector<3xi8> into i8 } : vector<3xi1> -> i8
  return %0 : i8
}

// CHECK-LABEL: func @contract_then_add(
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg0, %arg1
// CHECK-NEXT: return %0
func.func @contract_then_add(%v: vector<3xi8>, %x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %zero : vector<3xi8>, vector<3xi8> into i8
  %1 = arith.addi %x, %0 : i8
  return %1 : i8
}

// CHECK-LABEL: func @read_past_other_write(
// CHECK-NEXT: return %arg1
func.func @read_past_other_write(%t: tensor<6xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %p: i8) -> vector<3xi8> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = vector.transfer_write %a, %t[%c0] : vector<3xi8>, tensor<6xi8>
  %1 = vector.transfer_write %b, %0[%c3] : vector<3xi8>, tensor<6xi8>
  %2 = vector.transfer_read %1[%c0], %p : tensor<6xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}

// CHECK-LABEL: func @write_over_write(
// CHECK-NEXT: vector.transfer_write %arg2, %arg0[%arg3]
func.func @write_over_write(%t: tensor<6xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %i: index) -> tensor<6xi8> {
  %0 = vector.transfer_write %a, %t[%i] : vector<3xi8>, tensor<6xi8>
  %1 = vector.transfer_write %b, %0[%i] : vector<3xi8>, tensor<6xi8>
  return %1 : tensor<6xi8>
}

// CHECK-LABEL: func @write_into_destination(
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg2[%arg3] [%arg4] [1]
// CHECK-NEXT: %0 = vector.transfer_write %arg0, %extracted_slice[%c0] : vector<5xi8>
// CHECK-NEXT: tensor.insert_slice %0 into %arg2
func.func @write_into_destination(%v: vector<5xi8>, %t: tensor<5xi8>, %d: tensor<40xi8>, %i: index, %n: index) -> tensor<40xi8> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<5xi8>, tensor<5xi8>
  %1 = tensor.extract_slice %0[0] [%n] [1] : tensor<5xi8> to tensor<?xi8>
  %2 = tensor.insert_slice %1 into %d[%i] [%n] [1] : tensor<?xi8> into tensor<40xi8>
  return %2 : tensor<40xi8>
}

// CHECK-LABEL: func @scalable_read_may_overrun(
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: vector.transfer_read %arg0[%c0], %arg1 : tensor<4xi8>
func.func @scalable_read_may_overrun(%t: tensor<4xi8>, %p: i8) -> vector<[4]xi8> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %t[%c0], %p : tensor<4xi8>, vector<[4]xi8>
  return %0 : vector<[4]xi8>
}

// CHECK-LABEL: func @read_past_next_tile(
// CHECK-NEXT: return %arg1
func.func @read_past_next_tile(%t: tensor<?xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %i: index, %p: i8) -> vector<3xi8> {
  %next = affine.apply affine_map<(i) -> (i + 3)>(%i)
  %0 = vector.transfer_write %a, %t[%i] {in_bounds = [true]} : vector<3xi8>, tensor<?xi8>
  %1 = vector.transfer_write %b, %0[%next] : vector<3xi8>, tensor<?xi8>
  %2 = vector.transfer_read %1[%i], %p : tensor<?xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}
