// RUN: mlopt %s --split-input-file --bufferize-pipeline --plan-memory --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t
// RUN: mlopt %s --split-input-file --bufferize-pipeline --plan-memory='arena-argument limit=1000' 2> %t | FileCheck %s --check-prefix=ARGUMENT
// RUN: FileCheck %s --check-prefix=HEAP < %t

// The third buffer is as large as the first, and takes its place.
// CHECK-LABEL: func.func @chain(
// CHECK:         %[[ARENA:.*]] = memref.alloc(%{{.*}}) {alignment = 64 : i64} : memref<?xi8>
// CHECK-NOT:     memref.alloc
// CHECK:         memref.view %[[ARENA]][%[[AT:[a-z0-9_]*]]][%{{.*}}] : memref<?xi8> to memref<?x16xf32>
// CHECK:         memref.view %[[ARENA]]{{.*}} to memref<16x?xf32>
// CHECK:         memref.view %[[ARENA]][%[[AT]]][%{{.*}}] : memref<?xi8> to memref<?x16xf32>
// CHECK:         memref.dealloc %[[ARENA]]
// ARGUMENT:      @chain({{.*}}: memref<?xi8> {llvm.align = 64 : i64, mlopt.size = @chain_arena_bytes})
// ARGUMENT:      func.func @chain_arena_bytes(%[[ROWS:.*]]: index, %{{.*}}: index) -> index
// ARGUMENT-NEXT:   %[[FACTOR:.*]] = arith.constant 128
// ARGUMENT-NEXT:   %[[BYTES:.*]] = arith.muli %[[ROWS]], %[[FACTOR]]
// ARGUMENT-NEXT:   return %[[BYTES]]
// HEAP:          warning: the limit of 1000 bytes does not cover all the memory of @chain
// HEAP:          note: its arena grows with arg0.dim0; --bound-arguments gives it a largest size
func.func @chain(%in: memref<?x16xf32>, %out: memref<?x16xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %in, %c0 : memref<?x16xf32>
  %a = memref.alloc(%n) : memref<?x16xf32>
  linalg.abs ins(%in : memref<?x16xf32>) outs(%a : memref<?x16xf32>)
  %b = memref.alloc(%n) : memref<16x?xf32>
  linalg.transpose ins(%a : memref<?x16xf32>) outs(%b : memref<16x?xf32>) permutation = [1, 0]
  %c = memref.alloc(%n) : memref<?x16xf32>
  linalg.transpose ins(%b : memref<16x?xf32>) outs(%c : memref<?x16xf32>) permutation = [1, 0]
  linalg.exp ins(%c : memref<?x16xf32>) outs(%out : memref<?x16xf32>)
  return
}

// -----

// CHECK-LABEL: func.func @these_stay(
// CHECK-NOT:     memref.view
// CHECK:         return
// HEAP:        warning: this buffer stays on the heap, since its size depends on data
// HEAP:        warning: this buffer stays on the heap, since its size depends on an integer argument
func.func @these_stay(%count: memref<index>, %n: index, %is_small: i1, %x: f32) {
  %loaded = memref.load %count[] : memref<index>
  %a = memref.alloc(%loaded) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  scf.if %is_small {
    %b = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%b : memref<?xf32>)
  }
  return
}

// -----

// A tile's place is as large as the largest tile.
// CHECK-LABEL: func.func @tiles(
// CHECK:         memref.alloc() {alignment = 64 : i64} : memref<128xi8>
// CHECK:         scf.for
// CHECK-NOT:       memref.alloc
// CHECK:           memref.view {{.*}} to memref<?xf32>
func.func @tiles(%io: memref<100xf32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c32 {
    %n = affine.min affine_map<(i) -> (32, 100 - i)>(%i)
    %tile = memref.subview %io[%i] [%n] [1] : memref<100xf32> to memref<?xf32, strided<[1], offset: ?>>
    %scratch = memref.alloc(%n) : memref<?xf32>
    linalg.abs ins(%tile : memref<?xf32, strided<[1], offset: ?>>) outs(%scratch : memref<?xf32>)
    linalg.exp ins(%scratch : memref<?xf32>) outs(%tile : memref<?xf32, strided<[1], offset: ?>>)
  }
  return
}

// -----

// The temporaries and the results of a private function lie in the entry function's arena.
// CHECK-LABEL: func.func private @four_times(
// CHECK-SAME:    memref<?xf32> {mlopt.result_buffer}, %{{.*}}: memref<?xi8> {llvm.align = 64 : i64})
// CHECK-NOT:     memref.alloc
func.func private @four_times(%t: tensor<?xf32>) -> tensor<?xf32> {
  %a = tensor.concat dim(0) %t, %t : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %b = tensor.concat dim(0) %a, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %b : tensor<?xf32>
}

// CHECK-LABEL: func.func @swaps(
// CHECK:         memref.alloc(%{{.*}}) {alignment = 64 : i64} : memref<?xi8>
// CHECK-NOT:     memref.alloc
// CHECK:         return
func.func @swaps(%t: tensor<?xf32>, %trips: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a0 = call @four_times(%t) : (tensor<?xf32>) -> tensor<?xf32>
  %b0 = call @four_times(%t) : (tensor<?xf32>) -> tensor<?xf32>
  %for:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %a0, %b = %b0) -> (tensor<?xf32>, tensor<?xf32>) {
    %sum = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %sum, %a : tensor<?xf32>, tensor<?xf32>
  }
  %while:3 = scf.while (%i = %c0, %a = %for#0, %b = %for#1) : (index, tensor<?xf32>, tensor<?xf32>) -> (index, tensor<?xf32>, tensor<?xf32>) {
    %goes_on = arith.cmpi slt, %i, %trips : index
    scf.condition(%goes_on) %i, %a, %b : index, tensor<?xf32>, tensor<?xf32>
  } do {
  ^bb0(%i: index, %a: tensor<?xf32>, %b: tensor<?xf32>):
    %next = arith.addi %i, %c1 : index
    %sum = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next, %sum, %a : index, tensor<?xf32>, tensor<?xf32>
  }
  %x = tensor.extract %while#1[%c0] : tensor<?xf32>
  return %x : f32
}

// -----

// CHECK-LABEL: func.func @swaps_memrefs(
// CHECK:         memref.alloc
// CHECK-NOT:     memref.alloc
// CHECK:         scf.for
// CHECK-NEXT:      linalg.exp
// CHECK-NEXT:      scf.yield
// CHECK-NOT:     memref.alloc
func.func @swaps_memrefs(%io: memref<8xf32>, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a0 = memref.alloc() : memref<8xf32>
  %b0 = memref.alloc() : memref<8xf32>
  linalg.abs ins(%io : memref<8xf32>) outs(%a0 : memref<8xf32>)
  %r:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %a0, %b = %b0) -> (memref<8xf32>, memref<8xf32>) {
    linalg.exp ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
    scf.yield %b, %a : memref<8xf32>, memref<8xf32>
  }
  memref.copy %r#0, %io : memref<8xf32> to memref<8xf32>
  return
}
