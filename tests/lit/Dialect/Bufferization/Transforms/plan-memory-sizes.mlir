// RUN: mlopt %s --plan-memory=alignment=1 | FileCheck %s

// CHECK-LABEL: func @complex_has_two_parts
// CHECK:         memref.alloc() {alignment = 8 : i64} : memref<24xi8>
func.func @complex_has_two_parts() {
  %a = memref.alloc() : memref<3xcomplex<f32>>
  return
}

// CHECK-LABEL: func @number_is_padded_to_a_power_of_two
// CHECK:         memref.alloc() {alignment = 4 : i64} : memref<12xi8>
func.func @number_is_padded_to_a_power_of_two() {
  %a = memref.alloc() : memref<3xi17>
  return
}

// CHECK-LABEL: func @bit_takes_a_byte
// CHECK:         memref.alloc() {alignment = 1 : i64} : memref<3xi8>
func.func @bit_takes_a_byte() {
  %a = memref.alloc() : memref<3xi1>
  return
}

// CHECK-LABEL: func @each_row_of_a_vector_is_padded
// CHECK:         memref.alloc() {alignment = 16 : i64} : memref<160xi8>
func.func @each_row_of_a_vector_is_padded() {
  %a = memref.alloc() : memref<2xvector<5x3xf32>>
  return
}

// CHECK-LABEL: func @vector_of_rank_zero
// CHECK:         memref.alloc() {alignment = 2 : i64} : memref<6xi8>
func.func @vector_of_rank_zero() {
  %a = memref.alloc() : memref<3xvector<f16>>
  return
}

// CHECK-LABEL: func @only_the_target_knows
// CHECK-NEXT:    memref.alloc() : memref<2xvector<[4]xf32>>
// CHECK-NEXT:    memref.alloc() : memref<2xmemref<4xf32>>
func.func @only_the_target_knows() {
  %a = memref.alloc() : memref<2xvector<[4]xf32>>
  %b = memref.alloc() : memref<2xmemref<4xf32>>
  return
}

func.func private @reads(%a: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %x = memref.load %a[%c0] : memref<4xi8>
  return %x : i8
}

// The callee keeps neither buffer, so the second may take the place of the first before that is freed.
// CHECK-LABEL: func @callee_is_known
// CHECK:         memref.alloc() {alignment = 1 : i64} : memref<4xi8>
// CHECK-NOT:     memref.alloc
func.func @callee_is_known() {
  %a = memref.alloc() : memref<4xi8>
  %x = call @reads(%a) : (memref<4xi8>) -> i8
  %b = memref.alloc() : memref<4xi8>
  %y = call @reads(%b) : (memref<4xi8>) -> i8
  memref.dealloc %a : memref<4xi8>
  memref.dealloc %b : memref<4xi8>
  return
}
