// RUN: mlopt %s --one-shot-bufferize=bufferize-function-boundaries --mlir-pass-statistics 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=COUNT < %t

// COUNT: (S) 2 num-buffer-alloc

!t = tensor<4xi32>

func.func private @reads(!t {bufferization.access = "read"})
func.func private @writes(!t {bufferization.access = "write"})

// CHECK-LABEL: func @declared_to_read(
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[NEW]] :
// CHECK-NEXT:    call @reads(%arg0)
// CHECK-NEXT:    call @reads(%arg0)
func.func @declared_to_read(%t: !t, %x: i32) {
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  call @reads(%t) : (!t) -> ()
  call @reads(%t) : (!t) -> ()
  return
}

// CHECK-LABEL: func @declared_only_to_write(
// CHECK-NEXT:    linalg.fill {{.*}} outs(%arg0 :
// CHECK-NEXT:    call @writes(%arg0)
func.func @declared_only_to_write(%t: !t, %x: i32) {
  %new = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  call @writes(%t) : (!t) -> ()
  return
}

// CHECK-LABEL: func @layouts(
// CHECK-SAME:    %arg0: memref<4xi32, strided<[2]>>, %arg1: memref<4xi32, strided<[?], offset: ?>>, %arg2: memref<*xi32>)
func.func @layouts(%a: !t {bufferization.buffer_layout = strided<[2]>}, %b: !t, %c: tensor<*xi32>) {
  return
}

// CHECK-LABEL: func private @called_returns_its_own_layout(
// CHECK-SAME:    -> memref<4xi32> {
func.func private @called_returns_its_own_layout() -> !t {
  %t = bufferization.alloc_tensor() : !t
  return %t : !t
}

// CHECK-LABEL: func @freed_by_the_program(
// CHECK-NEXT:    %[[BUFFER:.*]] = call
// CHECK:         memref.dealloc %[[BUFFER]]
func.func @freed_by_the_program() {
  %t = call @called_returns_its_own_layout() : () -> !t
  bufferization.dealloc_tensor %t : !t
  return
}

// CHECK-LABEL: func @index_cast_keeps_the_layout(
// CHECK-NEXT:    arith.index_cast %arg0 : memref<4xi32, strided<[?], offset: ?>> to memref<4xindex, strided<[?], offset: ?>>
func.func @index_cast_keeps_the_layout(%t: !t) -> tensor<4xindex> {
  %r = arith.index_cast %t : !t to tensor<4xindex>
  return %r : tensor<4xindex>
}
