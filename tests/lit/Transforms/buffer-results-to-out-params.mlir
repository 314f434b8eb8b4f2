// RUN: mlopt %s --split-input-file --verify-diagnostics --buffer-results-to-out-params="add-result-attr hoist-static-allocs hoist-dynamic-allocs" | FileCheck %s

// CHECK-LABEL: func private @twice(%arg0: i32, %arg1: memref<4xi32> {bufferize.result, demo.tag}, %arg2: memref<4xi32> {bufferize.result}) -> i32
// CHECK-NEXT: linalg.fill ins(%arg0 : i32) outs(%arg1
// CHECK-NEXT: memref.copy %arg1, %arg2
// CHECK-NEXT: return %arg0 : i32
func.func private @twice(%v: i32) -> (memref<4xi32> {demo.tag}, i32, memref<4xi32>) {
  %0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%v : i32) outs(%0 : memref<4xi32>)
  return %0, %v, %0 : memref<4xi32>, i32, memref<4xi32>
}

// CHECK-LABEL: func private @sized(%arg0: i32, %arg1: index, %arg2: memref<?xi32> {bufferize.result})
// CHECK-NEXT: return
func.func private @sized(%v: i32, %n: index) -> memref<?xi32> {
  %0 = memref.alloc(%n) : memref<?xi32>
  return %0 : memref<?xi32>
}

// CHECK-LABEL: func private @cloned
// CHECK-NEXT: %[[CLONE:.*]] = bufferization.clone
// CHECK-NEXT: memref.copy %[[CLONE]], %arg1
func.func private @cloned(%m: memref<4xi32>) -> memref<4xi32> {
  %0 = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  return %0 : memref<4xi32>
}

// CHECK-LABEL: func @caller(%arg0: i32, %arg1: index) -> (memref<4xi32>, memref<?xi32>)
// CHECK-NEXT: %[[A:.*]] = memref.alloc() : memref<4xi32>
// CHECK-NEXT: %[[B:.*]] = memref.alloc() : memref<4xi32>
// CHECK-NEXT: %[[V:.*]] = call @twice(%arg0, %[[A]], %[[B]])
// CHECK-NEXT: %[[C:.*]] = memref.alloc(%arg1) : memref<?xi32>
// CHECK-NEXT: call @sized(%[[V]], %arg1, %[[C]])
// CHECK-NEXT: return %[[B]], %[[C]]
func.func @caller(%v: i32, %n: index) -> (memref<4xi32>, memref<?xi32>) {
  %0:3 = call @twice(%v) : (i32) -> (memref<4xi32>, i32, memref<4xi32>)
  %1 = call @sized(%0#1, %n) : (i32, index) -> memref<?xi32>
  return %0#2, %1 : memref<4xi32>, memref<?xi32>
}

// -----

// expected-error @+1 {{cannot create out param for result with unsupported layout map}}
func.func private @strided(%m: memref<4xi32, strided<[2]>>) -> memref<4xi32, strided<[2]>> {
  return %m : memref<4xi32, strided<[2]>>
}

// -----

func.func private @unsized(%m: memref<?xi32>) -> memref<?xi32> {
  return %m : memref<?xi32>
}

func.func @caller(%m: memref<?xi32>) {
  // expected-error @+1 {{cannot create out param for dynamically shaped result}}
  %0 = call @unsized(%m) : (memref<?xi32>) -> memref<?xi32>
  return
}

// -----

func.func private @two_sizes(%c: i1, %n: index, %m: index) -> memref<?xi32> {
  cf.cond_br %c, ^first, ^second
^first:
  %a = memref.alloc(%n) : memref<?xi32>
  return %a : memref<?xi32>
^second:
  %b = memref.alloc(%m) : memref<?xi32>
  return %b : memref<?xi32>
}

func.func @caller(%c: i1, %n: index) {
  // expected-error @+1 {{cannot create out param for dynamically shaped result}}
  %0 = call @two_sizes(%c, %n, %n) : (i1, index, index) -> memref<?xi32>
  return
}
