// RUN: mlopt %s --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s
// RUN: mlopt %s --split-input-file --verify-diagnostics --convert-gml-st-to-scf | FileCheck %s --check-prefix=SCF
// RUN: mlopt %s --split-input-file --verify-diagnostics --canonicalize | FileCheck %s --check-prefix=CANON

// CHECK: gml_st.loop (%arg3, %arg4) = (%arg2, %arg2) to (%arg2, %c4) step (%c4, %c4)
// CHECK-SAME: ins (%arg5 = %arg0: f32) outs (%arg6 = %arg1: tensor<4xf32>)
// CHECK-SAME: iterators["parallel", "reduction"] distribution["block_x", "none"] {
// SCF:      scf.for %{{.*}} iter_args(%[[OUTER:.*]] = %arg1)
// SCF-NEXT:   scf.for %[[J:.*]] = %arg2 to %c4 step %c4 iter_args(%[[INNER:.*]] = %[[OUTER]])
// SCF-NEXT:     tensor.insert %arg0 into %[[INNER]][%[[J]]]
// CANON-LABEL: func @never_runs(
// CANON-NEXT:    return %arg1
func.func @never_runs(%x: f32, %t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %c4 = arith.constant 4 : index
  %r = gml_st.loop (%i, %j) = (%n, %n) to (%n, %c4) step (%c4, %c4) ins (%in = %x: f32) outs (%out = %t: tensor<4xf32>)
      iterators["parallel", "reduction"] distribution["block_x", "none"] {
    %next = tensor.insert %in into %out[%j] : tensor<4xf32>
    gml_st.yield %next : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

func.func @yields_nothing(%t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = gml_st.loop (%i) = (%n) to (%n) step (%n) outs (%out = %t: tensor<4xf32>) {
    // expected-error @+1 {{'gml_st.yield' op}}
    gml_st.yield
  }
  return %r : tensor<4xf32>
}
