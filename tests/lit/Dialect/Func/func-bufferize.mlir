// RUN: mlopt %s --func-bufferize --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

// CHECK: func private @source(memref<?xi8>) -> memref<*xi8>
func.func private @source(tensor<?xi8>) -> tensor<*xi8>

// CHECK-LABEL: func @calls_and_branches(%arg0: memref<?xi8>) -> index
// CHECK-NEXT:    %[[M:.*]] = call @source(%arg0)
// CHECK-NEXT:    cf.br ^bb1(%[[M]] : memref<*xi8>)
// CHECK-NEXT:  ^bb1(%[[ARG:.*]]: memref<*xi8>):
// CHECK-NEXT:    %[[T:.*]] = bufferization.to_tensor %[[ARG]]
// CHECK-NEXT:    tensor.rank %[[T]]
func.func @calls_and_branches(%t: tensor<?xi8>) -> index {
  %any = call @source(%t) : (tensor<?xi8>) -> tensor<*xi8>
  cf.br ^next(%any : tensor<*xi8>)
^next(%same: tensor<*xi8>):
  %rank = tensor.rank %same : tensor<*xi8>
  return %rank : index
}

// -----

func.func @unknown_terminator(%t: tensor<i8>) -> tensor<i8> {
  // expected-error @+1 {{failed to legalize operation 'sensor.leave'}}
  "sensor.leave"(%t) : (tensor<i8>) -> ()
}
