// An op that is not known cannot be updated, so a function that it names keeps its signature, and stays.
// RUN: mlopt %s --allow-unregistered-dialect --symbol-dce \
// RUN:   --one-shot-bufferize="bufferize-function-boundaries allow-unknown-ops" | FileCheck %s --check-prefix=TENSORS
// RUN: mlopt %s --allow-unregistered-dialect --drop-equivalent-buffer-results --buffer-results-to-out-params \
// RUN:   --plan-memory=arena-argument 2>/dev/null | FileCheck %s
// RUN: mlopt %s --allow-unregistered-dialect --func-bufferize | FileCheck %s --check-prefix=GRADUAL
// RUN: sed -n '/^func.func private @direct/,/^}/p; /^"acme.table"/p' %s | mlopt --allow-unregistered-dialect \
// RUN:   --buffer-deallocation-pipeline=private-function-dynamic-ownership | FileCheck %s --check-prefix=OWNED

// GRADUAL: func private @on_tensors(%arg0: tensor<4xf32>,
// GRADUAL: call @on_tensors({{.*}}) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
// OWNED: func private @direct(%arg0: memref<4xf32>) -> memref<4xf32> {

// CHECK: func private @direct(%arg0: memref<4xf32>) -> memref<4xf32> {
// CHECK: func private @nested(%arg0: memref<4xf32>) -> memref<4xf32> {
// CHECK: func private @in_foreign_text(%arg0: memref<4xf32>) -> memref<4xf32> {
// CHECK: func private @only_called(%arg0: memref<4xf32>) {
// CHECK: func private @with_scratch() {
// CHECK: "acme.region"
// CHECK:   call @only_called(%{{.*}}) : (memref<4xf32>) -> ()

// TENSORS: func private @in_foreign_text
// TENSORS: func private @returns_cast(%arg0: memref<4xf32>) -> memref<?xf32>
// TENSORS: func private @on_tensors(%arg0: tensor<4xf32>, %arg1: f32, %arg2: index) -> tensor<4xf32>
// TENSORS:   memref.copy
// TENSORS:   memref.store
// TENSORS: func @launch(%arg0: memref<4xf32
// TENSORS:   call @on_tensors({{.*}}) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
func.func private @direct(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}
func.func private @nested(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}
func.func private @in_foreign_text(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}
func.func private @only_called(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}
func.func private @with_scratch() {
  %scratch = memref.alloc() : memref<4xf32>
  memref.dealloc %scratch : memref<4xf32>
  return
}
func.func private @returns_cast(%m: memref<4xf32>) -> memref<?xf32> {
  %any = memref.cast %m : memref<4xf32> to memref<?xf32>
  return %any : memref<?xf32>
}
func.func private @on_tensors(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}
func.func @launch(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %a = "acme.launch"(%t, %x, %i) <{callee = @on_tensors}> : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  %b = call @on_tensors(%a, %x, %i) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
"acme.table"() {a = @direct, b = [{c = @nested}, @with_scratch, @returns_cast], d = #acme.ref<@in_foreign_text>} : () -> ()
"acme.region"() ({
^bb0(%m: memref<4xf32>):
  %same = func.call @only_called(%m) : (memref<4xf32>) -> memref<4xf32>
  "acme.end"(%same) : (memref<4xf32>) -> ()
}) : () -> ()
