// RUN: mlopt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops hoist-allocations create-deallocs" | FileCheck %s

// CHECK-LABEL: func @static_ones_move
// CHECK-NEXT: %[[STATIC:.*]] = memref.alloc() {{.*}} : memref<4xi32>
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc() : memref<9xi32>
// CHECK: %[[DYNAMIC:.*]] = memref.alloc(%arg0)
// CHECK: memref.dealloc %[[DYNAMIC]]
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %[[STATIC]]
// CHECK-NEXT: return
func.func @static_ones_move(%n: index, %v: i32) {
  scf.for %i = %n to %n step %n {
    %own = memref.alloc() : memref<9xi32>
    %0 = tensor.splat %v : tensor<4xi32>
    %1 = tensor.splat %v[%n] : tensor<?xi32>
    %2 = tensor.extract %0[%i] : tensor<4xi32>
    %3 = tensor.extract %1[%i] : tensor<?xi32>
    memref.store %2, %own[%i] : memref<9xi32>
    memref.store %3, %own[%n] : memref<9xi32>
  }
  return
}

// CHECK-LABEL: func @up_to_a_parallel_region
// CHECK-NEXT: scf.forall
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: scf.if
func.func @up_to_a_parallel_region(%c: i1, %v: i32) {
  scf.forall (%i) in (4) {
    scf.if %c {
      %0 = tensor.splat %v : tensor<4xi32>
      %1 = tensor.extract %0[%i] : tensor<4xi32>
      vector.print %1 : i32
    }
  }
  return
}

// CHECK-LABEL: func @carried_and_returned
// CHECK-NEXT: scf.for
// CHECK: memref.alloc
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @carried_and_returned(%n: index, %t: tensor<4xi32>) -> tensor<4xi32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%old = %t) -> tensor<4xi32> {
    %v = tensor.extract %old[%i] : tensor<4xi32>
    %new = tensor.splat %v : tensor<4xi32>
    scf.yield %new : tensor<4xi32>
  }
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: func @used_in_a_later_block
// CHECK: vector.print
// CHECK-NEXT: memref.dealloc
// CHECK: ^bb2:
// CHECK-NEXT: memref.dealloc
func.func @used_in_a_later_block(%c: i1, %i: index, %v: i32) {
  %0 = tensor.splat %v : tensor<4xi32>
  cf.cond_br %c, ^reads, ^skips
^reads:
  %1 = tensor.extract %0[%i] : tensor<4xi32>
  vector.print %1 : i32
  return
^skips:
  return
}

// CHECK-LABEL: func @stored_in_each_trip
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @stored_in_each_trip(%n: index, %slots: memref<?xmemref<4xi32>>) {
  scf.for %i = %n to %n step %n {
    %t = bufferization.alloc_tensor() : tensor<4xi32>
    %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
    memref.store %m, %slots[%i] : memref<?xmemref<4xi32>>
  }
  return
}

// CHECK-LABEL: func @loop_of_branches
// CHECK-NEXT: memref.alloc() {{.*}} : memref<5xi32>
// CHECK: ^bb1(
// CHECK: memref.alloc() {{.*}} : memref<4xi32>
func.func @loop_of_branches(%c: i1, %t: tensor<4xi32>, %i: index) {
  cf.br ^loop(%t : tensor<4xi32>)
^loop(%old: tensor<4xi32>):
  %v = tensor.extract %old[%i] : tensor<4xi32>
  %private = tensor.splat %v : tensor<5xi32>
  %w = tensor.extract %private[%i] : tensor<5xi32>
  %carried = tensor.splat %w : tensor<4xi32>
  cf.cond_br %c, ^loop(%carried : tensor<4xi32>), ^done
^done:
  return
}
