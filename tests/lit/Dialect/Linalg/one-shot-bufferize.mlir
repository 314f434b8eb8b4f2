// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --verify-semantics > %t
// RUN: FileCheck %s < %t
// RUN: grep -c -e memref.alloc -e memref.copy %t | grep -x 3

// The count shows that there is no allocation or copy beyond those below.

!t = tensor<3x3xf32>

// CHECK-LABEL: func @fill_then_matmul(
// CHECK-NEXT:    linalg.fill ins(%arg2 : f32) outs(%arg1 :
// CHECK-NEXT:    linalg.matmul ins(%arg0, %arg0 : {{.*}}) outs(%arg1 :
// CHECK-NEXT:    return %arg1
func.func @fill_then_matmul(%a: !t, %out: !t, %x: f32) -> !t {
  %filled = linalg.fill ins(%x : f32) outs(%out : !t) -> !t
  %r = linalg.matmul ins(%a, %a : !t, !t) outs(%filled : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @elementwise_onto_its_input(
// CHECK-NEXT:    linalg.add ins(%arg0, %arg0 : {{.*}}) outs(%arg0 :
func.func @elementwise_onto_its_input(%a: !t) -> !t {
  %r = linalg.add ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %r : !t
}

// The init is not read, so its new buffer is not filled.
// CHECK-LABEL: func @transpose_onto_its_input(
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    linalg.transpose ins(%arg0 : {{.*}}) outs(%[[NEW]] :
func.func @transpose_onto_its_input(%a: !t) -> !t {
  %r = linalg.transpose ins(%a : !t) outs(%a : !t) permutation = [1, 0]
  return %r : !t
}

// CHECK-LABEL: func @matmul_onto_its_input(
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT:    memref.copy %arg0, %[[NEW]]
// CHECK-NEXT:    linalg.matmul ins(%arg0, %arg0 : {{.*}}) outs(%[[NEW]] :
func.func @matmul_onto_its_input(%a: !t) -> !t {
  %r = linalg.matmul ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %r : !t
}
