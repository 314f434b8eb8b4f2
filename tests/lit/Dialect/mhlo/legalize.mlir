// RUN: mlopt %s --split-input-file --verify-diagnostics --computeop-and-func-bufferize --final-bufferize=alignment=16 | FileCheck %s

// CHECK:      memref.global {{.*}} {alignment = 16 : i64}
// CHECK:      %[[OUT:.*]] = memref.alloc() {alignment = 128 : i64} : memref<3xi8>
// CHECK-NEXT: "lmhlo.custom_call"(%arg0, %{{.*}}, %[[OUT]]) {{.*}}call_target_name = "blur"
// CHECK-NEXT: return %[[OUT]]
func.func @custom_call(%t: tensor<5xi8>) -> tensor<3xi8> {
  %taps = arith.constant dense<[1, 2, 1]> : tensor<3xi8>
  %r = "mhlo.custom_call"(%t, %taps) {call_target_name = "blur"} : (tensor<5xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// -----

func.func @other_mhlo_op(%t: tensor<5xi8>) -> tensor<5xi8> {
  // expected-error @+1 {{failed to legalize operation 'mhlo.negate' that was explicitly marked illegal}}
  %r = "mhlo.negate"(%t) : (tensor<5xi8>) -> tensor<5xi8>
  return %r : tensor<5xi8>
}

// -----

func.func @other_chlo_op(%t: tensor<5xf32>) -> tensor<5xf32> {
  // expected-error @+1 {{failed to legalize operation 'chlo.erf'}}
  %r = "chlo.erf"(%t) : (tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// -----

func.func @target_out_of_range(%t: tensor<5xi8>, %shape: tensor<1xindex>) -> tensor<?xi8> {
  // expected-error @+1 {{broadcast_dimensions contains invalid value 1}}
  %r = "mhlo.dynamic_broadcast_in_dim"(%t, %shape) {broadcast_dimensions = dense<1> : tensor<1xi64>}
      : (tensor<5xi8>, tensor<1xindex>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}
