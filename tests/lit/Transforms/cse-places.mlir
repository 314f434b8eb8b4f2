// Ops that look alike, but whose values depend on where or when they run.
// RUN: mlopt %s --cse | FileCheck %s

// CHECK-LABEL: func @index_of_each_payload
// CHECK: %[[OUTER:.*]] = linalg.index 0
// CHECK: linalg.map
// CHECK: %[[INNER:.*]] = linalg.index 0
// CHECK-NEXT: arith.muli %[[INNER]], %[[INNER]]
// CHECK-NEXT: arith.subi %{{.*}}, %[[OUTER]]
func.func @index_of_each_payload(%a: memref<2xindex>, %b: memref<3xindex>) {
  linalg.map outs(%a : memref<2xindex>) (%x: index) {
    %i = linalg.index 0 : index
    linalg.map outs(%b : memref<3xindex>) (%y: index) {
      %j = linalg.index 0 : index
      %k = linalg.index 0 : index
      %square = arith.muli %j, %k : index
      %rest = arith.subi %square, %i : index
      linalg.yield %rest : index
    }
    linalg.yield %i : index
  }
  return
}

func.func private @use(memref<4xi32>)

// CHECK-LABEL: func @buffers_of_one_tensor
// CHECK-NEXT: %[[READ:.*]] = bufferization.to_buffer
// CHECK-NEXT: %[[WRITTEN:.*]] = bufferization.to_buffer
// CHECK-NEXT: %[[PASSED:.*]] = bufferization.to_buffer
// CHECK-NEXT: memref.copy %[[READ]], %[[WRITTEN]]
// CHECK-NEXT: call @use(%[[PASSED]])
// CHECK-NEXT: memref.load %[[READ]]
func.func @buffers_of_one_tensor(%t: tensor<4xi32>, %i: index) -> i32 {
  %read = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %written = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %passed = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %again = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  memref.copy %read, %written : memref<4xi32> to memref<4xi32>
  call @use(%passed) : (memref<4xi32>) -> ()
  %x = memref.load %again[%i] : memref<4xi32>
  return %x : i32
}

// CHECK-LABEL: func @pads_around_a_store
// CHECK: tensor.pad
// CHECK: memref.store
// CHECK: tensor.pad
func.func @pads_around_a_store(%t: tensor<1xi32>, %m: memref<i32>, %x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %before = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    %y = memref.load %m[] : memref<i32>
    tensor.yield %y : i32
  } : tensor<1xi32> to tensor<2xi32>
  memref.store %x, %m[] : memref<i32>
  %after = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    %y = memref.load %m[] : memref<i32>
    tensor.yield %y : i32
  } : tensor<1xi32> to tensor<2xi32>
  return %before, %after : tensor<2xi32>, tensor<2xi32>
}
