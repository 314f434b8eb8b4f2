// RUN: mlopt %s --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: func @tree(
// CHECK-NEXT: %[[WIDE:.*]] = builtin.unrealized_conversion_cast %arg0 : i8 to i16
// CHECK-NEXT: return %arg0, %[[WIDE]], %[[WIDE]]
func.func @tree(%x: i8) -> (i8, i16, i16) {
  %0 = builtin.unrealized_conversion_cast %x : i8 to i16
  %1 = builtin.unrealized_conversion_cast %0 : i16 to f32
  %2 = builtin.unrealized_conversion_cast %1 : f32 to i8
  %3 = builtin.unrealized_conversion_cast %1 : f32 to i16
  %unused = builtin.unrealized_conversion_cast %1 : f32 to f64
  return %2, %3, %0 : i8, i16, i16
}

// CHECK-LABEL: func @several_values(
// CHECK-NEXT: %[[BOTH:.*]]:2 = builtin.unrealized_conversion_cast %arg0
// CHECK-NEXT: %[[SWAPPED:.*]] = builtin.unrealized_conversion_cast %[[BOTH]]#1, %[[BOTH]]#0
// CHECK-NEXT: return %arg0, %[[SWAPPED]]
func.func @several_values(%x: i64) -> (i64, i64) {
  %0:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %1 = builtin.unrealized_conversion_cast %0#0, %0#1 : i32, i32 to i64
  %2 = builtin.unrealized_conversion_cast %0#1, %0#0 : i32, i32 to i64
  return %1, %2 : i64, i64
}
