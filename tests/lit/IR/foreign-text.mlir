// RUN: mlopt %s --allow-unregistered-dialect --split-input-file --fold-constant-transposes | FileCheck %s

// A blob is in use if a foreign attribute or type names it, also by way of an alias, but not from inside a string.
// CHECK-LABEL: func private @blobs
// CHECK:      builtin: {
// CHECK-NEXT:   typed: "0x0100000001",
// CHECK-NEXT:   "two words": "0x0100000002",
// CHECK-NEXT:   aliased: "0x0100000003"
// CHECK-NEXT: }
#table = dense_resource<aliased> : tensor<1xi8>
func.func private @blobs(!dsp.lut<dense_resource<typed> : tensor<1xi8>>) attributes {
  a = #dsp.packed<dense_resource<"two words"> : tensor<1xi8>, "dense_resource<unused>">, b = #dsp.packed<#table>
}
{-# dialect_resources: { builtin: {
  unused: "0x0100000000", typed: "0x0100000001", "two words": "0x0100000002", aliased: "0x0100000003"
} } #-}

// -----

// Distinct attributes that were one stay one, and no others become one.
// CHECK:      #distinct = distinct[0]<7 : i32>
// CHECK:      func private @groups(!dsp.token<distinct[1]<>>)
// CHECK-SAME:   a = distinct[2]<>, b = #dsp.group<distinct[1]<>, distinct[2]<>, distinct[0]<7 : i32>, "distinct[9]<>">
// CHECK-SAME:   c = #distinct
func.func private @groups(!dsp.token<distinct[0]<>>) attributes {
  a = distinct[9]<>, b = #dsp.group<distinct[0]<>, distinct[9]<>, distinct[4]<7 : i32>, "distinct[9]<>">,
  c = distinct[4]<7 : i32>
}

// -----

// Only its dialect knows how large such an element is.
// CHECK-LABEL: func @foreign_elements
// CHECK: linalg.transpose
func.func @foreign_elements(%init: tensor<2x1x!dsp.q7>) -> tensor<2x1x!dsp.q7> {
  %w = arith.constant dense_resource<taps> : tensor<1x2x!dsp.q7>
  %t = linalg.transpose ins(%w : tensor<1x2x!dsp.q7>) outs(%init : tensor<2x1x!dsp.q7>) permutation = [1, 0]
  return %t : tensor<2x1x!dsp.q7>
}
{-# dialect_resources: { builtin: { taps: "0x010000000102" } } #-}
