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

// CHECK-LABEL: func @output_is_read_afterwards(
// CHECK:         memref.copy %arg0
// CHECK:         gml_st.loop
func.func @output_is_read_afterwards(%t: !t, %x: i32) -> (!t, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = gml_st.loop (%i) = (%c0) to (%c1) step (%c1) outs (%out = %t: !t) {
    %next = tensor.insert %x into %out[%i] : !t
    gml_st.yield %next : !t
  }
  %old = tensor.extract %t[%c0] : !t
  return %r, %old : !t, i32
}

// CHECK-LABEL: func @output_is_not_writable(
// CHECK:         memref.copy %arg0
// CHECK:         gml_st.loop
func.func @output_is_not_writable(%t: !t {bufferization.writable = false}, %x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = gml_st.loop (%i) = (%c0) to (%c1) step (%c1) outs (%out = %t: !t) {
    %next = tensor.insert %x into %out[%i] : !t
    gml_st.yield %next : !t
  }
  return %r : !t
}

// Neither an empty tensor nor the result of a loop has to be saved.
// CHECK-LABEL: func @fresh_outputs(
// CHECK-NOT:     memref.copy
// CHECK:         return
!any = tensor<?xi32>
func.func @fresh_outputs(%like: !any, %x: i32, %y: i32) -> (!any, !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %like, %c0 : !any
  %e = tensor.empty(%n) : !any
  %r:2 = gml_st.loop (%i) = (%c0) to (%n) step (%c1) outs (%a = %e: !any, %b = %e: !any) {
    %xs = tensor.insert %x into %a[%i] : !any
    %ys = tensor.insert %y into %b[%i] : !any
    gml_st.yield %xs, %ys : !any, !any
  }
  %again = gml_st.loop (%i) = (%c0) to (%n) step (%n) outs (%a = %r#0: !any) {
    %next = tensor.insert %y into %a[%i] : !any
    gml_st.yield %next : !any
  }
  return %again, %r#1 : !any, !any
}

// CHECK-LABEL: func @outputs_trade_places(
func.func @outputs_trade_places(%s: !t, %t: !t) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = gml_st.loop (%i) = (%c0) to (%c1) step (%c1) outs (%a = %s: !t, %b = %t: !t) {
    gml_st.yield %b, %a : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// CHECK-LABEL: func @each_trip_gets_the_input_as_it_was(
func.func @each_trip_gets_the_input_as_it_was(%s: !t, %t: !t, %x: i32) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = gml_st.loop (%i) = (%c0) to (%c2) step (%c1) ins (%in = %s: !t) outs (%out = %t: !t) iterators["reduction"] {
    %marked = tensor.insert %x into %in[%i] : !t
    %sum = linalg.add ins(%marked, %out : !t, !t) outs(%out : !t) -> !t
    gml_st.yield %sum : !t
  }
  return %r : !t
}
