// RUN: mlopt %s --hlo-one-shot-bufferize | FileCheck %s

// memref.reshape gives a ranked result only for a shape of static length.
// CHECK-LABEL: func @shape_of_unknown_length(
// CHECK:         %[[SHAPE:.*]] = memref.cast %arg1 : memref<?xindex> to memref<2xindex>
// CHECK-NEXT:    memref.reshape %arg0(%[[SHAPE]])
func.func @shape_of_unknown_length(%t: tensor<?xf32>, %shape: tensor<?xindex>) -> tensor<?x?xf32> {
  %r = "mhlo.dynamic_reshape"(%t, %shape) : (tensor<?xf32>, tensor<?xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
