// RUN: mlopt %s --computeop-and-func-bufferize --gml-tiled-loop-bufferize --final-bufferize --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t

!t = tensor<4xi32>
!part = tensor<2xi32>

// CHECK-LABEL: func @output_was_read_before(
// CHECK-NOT:     memref.copy
// CHECK:         gml_st.loop
// CHECK-NOT:     memref.alloc
// CHECK:         return
func.func @output_was_read_before(%t: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %x = tensor.extract %t[%c0] : !t
  %r = gml_st.loop (%i) = (%c0) to (%c4) step (%c2) outs (%out = %t: !t) {
    %part = tensor.extract_slice %out[%i] [2] [1] : !t to !part
    %new = linalg.fill ins(%x : i32) outs(%part : !part) -> !part
    %next = tensor.insert_slice %new into %out[%i] [2] [1] : !part into !t
    gml_st.yield %next : !t
  }
  return %r : !t
}

// The caller still needs the tensor that it passes.
// CHECK-LABEL: func @called(
// CHECK:         memref.copy %arg0
// CHECK:         gml_st.loop
func.func @called(%t: !t, %x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %r = gml_st.loop (%i) = (%c0) to (%c4) step (%c2) outs (%out = %t: !t) {
    %part = tensor.extract_slice %out[%i] [2] [1] : !t to !part
    %new = linalg.fill ins(%x : i32) outs(%part : !part) -> !part
    %next = tensor.insert_slice %new into %out[%i] [2] [1] : !part into !t
    gml_st.yield %next : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @caller(
func.func @caller(%t: !t, %x: i32) -> (!t, !t) {
  %r = call @called(%t, %x) : (!t, i32) -> !t
  return %r, %t : !t, !t
}
