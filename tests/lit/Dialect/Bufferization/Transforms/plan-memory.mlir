// RUN: mlopt %s --plan-memory | FileCheck %s
// RUN: mlopt %s --plan-memory --plan-memory | FileCheck %s
// RUN: mlopt %s --plan-memory=alignment=4 | FileCheck %s --check-prefix=TIGHT

func.func private @external(memref<16xf32>)

// CHECK-LABEL: func.func @chain
// CHECK-DAG:     %[[LOW:.*]] = arith.constant 0 : index
// CHECK-DAG:     %[[HIGH:.*]] = arith.constant 64 : index
// CHECK:         %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<128xi8>
// CHECK-NEXT:    memref.view %[[ARENA]][%[[LOW]]][] : memref<128xi8> to memref<16xf32>
// CHECK:         memref.view %[[ARENA]][%[[HIGH]]][]
// CHECK-NOT:     memref.dealloc
// CHECK:         memref.view %[[ARENA]][%[[LOW]]][]
// CHECK:         memref.dealloc %[[ARENA]]
// CHECK-NEXT:    return
func.func @chain(%io: memref<16xf32>) {
  %a = memref.alloc() : memref<16xf32>
  memref.copy %io, %a : memref<16xf32> to memref<16xf32>
  %b = memref.alloc() : memref<16xf32>
  memref.copy %a, %b : memref<16xf32> to memref<16xf32>
  memref.dealloc %a : memref<16xf32>
  %c = memref.alloc() : memref<16xf32>
  memref.copy %b, %c : memref<16xf32> to memref<16xf32>
  memref.copy %c, %io : memref<16xf32> to memref<16xf32>
  memref.dealloc %b : memref<16xf32>
  memref.dealloc %c : memref<16xf32>
  return
}

// CHECK-LABEL: func.func @padding
// CHECK:         memref.alloc() {alignment = 64 : i64} : memref<76xi8>
// TIGHT-LABEL: func.func @padding
// TIGHT:         memref.alloc() {alignment = 4 : i64} : memref<24xi8>
func.func @padding() {
  %a = memref.alloc() : memref<3xf32>
  %b = memref.alloc() : memref<3xf32>
  memref.copy %a, %b : memref<3xf32> to memref<3xf32>
  return
}

// TIGHT-LABEL: func.func @own_alignment
// TIGHT:         memref.alloc() {alignment = 256 : i64} : memref<268xi8>
func.func @own_alignment() {
  %a = memref.alloc() {alignment = 256} : memref<3xf32>
  %b = memref.alloc() {alignment = 256} : memref<3xf32>
  memref.copy %a, %b : memref<3xf32> to memref<3xf32>
  return
}

// The next trip reads %table again, so %scratch may not take its place.
// CHECK-LABEL: func.func @read_in_a_loop
// CHECK:         memref.alloc() {{.*}} memref<128xi8>
func.func @read_in_a_loop(%io: memref<16xf32>, %n: index, %step: index) {
  %table = memref.alloc() : memref<16xf32>
  memref.copy %io, %table : memref<16xf32> to memref<16xf32>
  scf.for %i = %step to %n step %step {
    memref.copy %table, %io : memref<16xf32> to memref<16xf32>
    %scratch = memref.alloc() : memref<16xf32>
    memref.copy %io, %scratch : memref<16xf32> to memref<16xf32>
  }
  return
}

// CHECK-LABEL: func.func @read_in_a_cycle_of_blocks
// CHECK:         %[[ARENA:.*]] = memref.alloc() {{.*}} memref<128xi8>
// CHECK:       ^bb2:
// CHECK-NEXT:    memref.dealloc %[[ARENA]]
func.func @read_in_a_cycle_of_blocks(%io: memref<16xf32>, %again: i1) {
  %table = memref.alloc() : memref<16xf32>
  memref.copy %io, %table : memref<16xf32> to memref<16xf32>
  cf.br ^loop
^loop:
  memref.copy %table, %io : memref<16xf32> to memref<16xf32>
  %scratch = memref.alloc() : memref<16xf32>
  memref.copy %io, %scratch : memref<16xf32> to memref<16xf32>
  cf.cond_br %again, ^loop, ^done
^done:
  return
}

// CHECK-LABEL: func.func @branches_share
// CHECK:         memref.alloc() {{.*}} memref<64xi8>
// CHECK-NOT:     memref.alloc
func.func @branches_share(%io: memref<16xf32>, %c: i1) {
  scf.if %c {
    %a = memref.alloc() : memref<16xf32>
    memref.copy %io, %a : memref<16xf32> to memref<16xf32>
  } else {
    %b = memref.alloc() : memref<16xf32>
    memref.copy %io, %b : memref<16xf32> to memref<16xf32>
  }
  return
}

// CHECK-LABEL: func.func @one_arena_for_each_space
// CHECK:         memref.alloc() {{.*}} memref<64xi8>
// CHECK:         memref.alloc() {{.*}} memref<64xi8, 3>
func.func @one_arena_for_each_space() {
  %a = memref.alloc() : memref<16xf32>
  %b = memref.alloc() : memref<16xf32, 3>
  memref.copy %a, %b : memref<16xf32> to memref<16xf32, 3>
  return
}

// CHECK-LABEL: func.func @these_stay
// CHECK-NOT:     memref.view
// CHECK:         return
func.func @these_stay(%io: memref<16xf32>, %count: memref<index>) -> memref<16xf32> {
  %n = memref.load %count[] : memref<index>
  %dynamic = memref.alloc(%n) : memref<?xf32>
  %strided = memref.alloc() : memref<4xf32, strided<[2]>>
  %returned = memref.alloc() : memref<16xf32>
  %lent = memref.alloc() : memref<16xf32>
  call @external(%lent) : (memref<16xf32>) -> ()
  %pinned = memref.alloc() : memref<16xf32>
  %address = memref.extract_aligned_pointer_as_index %pinned : memref<16xf32> -> index
  scf.forall (%i) in (4) {
    %private = memref.alloc() : memref<16xf32>
    memref.copy %io, %private : memref<16xf32> to memref<16xf32>
  }
  %last = scf.for %i = %n to %n step %n iter_args(%old = %io) -> memref<16xf32> {
    %carried = memref.alloc() : memref<16xf32>
    memref.copy %old, %carried : memref<16xf32> to memref<16xf32>
    scf.yield %carried : memref<16xf32>
  }
  return %returned : memref<16xf32>
}
