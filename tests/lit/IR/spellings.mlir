// RUN: mlopt %s --split-input-file --verify-diagnostics --mlir-print-elementsattrs-with-hex-if-larger=8 | FileCheck %s

// Every integer of one bit is packed.
// CHECK: a = dense<[true, false, true]> : tensor<3xui1>, b = dense<"0x8101"> : tensor<9xsi1>, c = dense<true>
func.func private @bits() attributes {
  a = dense<"0x05"> : tensor<3xui1>, b = dense<"0x8101"> : tensor<9xsi1>, c = dense<"0xFF"> : tensor<40xui1>
}

// -----

// Only a function in the old generic form has the old numbers. This is a comment: "func.func"() ({
// CHECK-LABEL: func @present
// CHECK: atomic_rmw assign
// CHECK-LABEL: func @old
// CHECK: atomic_rmw maximumf
func.func @present(%x: f32, %m: memref<f32>) attributes {note = "\"func.func\"() ({"} {
  %0 = "memref.atomic_rmw"(%x, %m) {kind = 3 : i64} : (f32, memref<f32>) -> f32
  return
}
"func.func"() ({
^bb0(%x: f32, %m: memref<f32>):
  %0 = "memref.atomic_rmw"(%x, %m) {kind = 3 : i64} : (f32, memref<f32>) -> f32
  "func.return"() : () -> ()
}) {function_type = (f32, memref<f32>) -> (), sym_name = "old"} : () -> ()

// -----

// CHECK-LABEL: func @old_kinds
// CHECK-NEXT: vector.reduction <maxnumf>
// CHECK-NEXT: vector.reduction <minnumf>
// CHECK-NEXT: vector.multi_reduction <minimumf>
// CHECK-NEXT: vector.multi_reduction <maximumf>
// CHECK-NEXT: vector.outerproduct {{.*}}#vector.kind<minimumf>
func.func @old_kinds(%v: vector<4xf32>, %x: f32) {
  %0 = vector.reduction <maxf>, %v : vector<4xf32> into f32
  %1 = "vector.reduction"(%v) {kind = #vector.kind<minf>} : (vector<4xf32>) -> f32
  %2 = vector.multi_reduction <minf>, %v, %x [0] : vector<4xf32> to f32
  %3 = vector.multi_reduction #vector.kind<maxf>, %v, %x [0] : vector<4xf32> to f32
  %4 = vector.outerproduct %v, %x, %v {kind = #vector.kind<minf>} : vector<4xf32>, f32
  return
}

// -----

// CHECK-LABEL: func @attributes_ahead_of_operands
// CHECK: linalg.generic {doc = "d", {{.*}} attrs = {{ *}}{first, last}
// CHECK: linalg.transpose {{.*}} {tag}
// CHECK: linalg.reduce { arith.addf } {{.*}} {tag}
// CHECK: linalg.copy {cast = #linalg.type_fn<cast_unsigned>, tag}
func.func @attributes_ahead_of_operands(%a: memref<4xf32>, %b: memref<4xf32>, %sum: memref<f32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} <{doc = "d"}> {first}
      outs(%b : memref<4xf32>) attrs = {last} {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  linalg.transpose {tag} ins(%a : memref<4xf32>) outs(%b : memref<4xf32>) permutation = [0]
  linalg.reduce { arith.addf } {tag} ins(%a : memref<4xf32>) outs(%sum : memref<f32>) dimensions = [0]
  linalg.copy <{cast = #linalg.type_fn<cast_unsigned>}> {tag} ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

// expected-error @below {{attribute 'bufferization.readonly' not supported as a region arg attribute}}
func.func private @unknown(tensor<f32> {bufferization.readonly})

// -----

// expected-error @below {{'bufferization.writable' is expected to be a boolean attribute}}
func.func private @not_boolean(tensor<f32> {bufferization.writable = 0 : ui1})

// -----

// expected-error @below {{'bufferization.writable' is invalid on external functions}}
func.func private @external(tensor<f32> {bufferization.writable = true})

// -----

// expected-error @below {{'bufferization.access' is expected to be a string attribute}}
func.func private @not_a_string(tensor<f32> {bufferization.access})

// -----

// expected-error @below {{invalid value for 'bufferization.access'}}
func.func private @no_access(tensor<f32> {bufferization.access = "write-read"})

// -----

// expected-error @below {{'bufferization.buffer_layout' is expected to be a memref layout attribute}}
func.func private @no_layout(tensor<f32> {bufferization.buffer_layout = "identity"})

// -----

// expected-error @below {{attribute '"bufferization.writable"' not supported as an op attribute}}
func.func private @misplaced(tensor<f32>) attributes {bufferization.writable = false}

// -----

// expected-error @below {{'dlti.dl_spec' is expected to be a #dlti.dl_spec attribute}}
module attributes {dlti.dl_spec = "index = 32"} {}

// -----

// expected-error @below {{expected integer attribute in the data layout entry for 'index'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "32">} {}
