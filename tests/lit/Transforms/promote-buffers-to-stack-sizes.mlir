// RUN: mlopt %s --promote-buffers-to-stack=max-alloc-size-in-bytes=16 | FileCheck %s

// A number counts by its bits, and any other element by its padded size.
// CHECK-LABEL: func @at_and_over_the_limit
// CHECK-NEXT:    memref.alloca() : memref<128xi1>
// CHECK-NEXT:    memref.alloc() : memref<129xi1>
// CHECK-NEXT:    memref.alloca() : memref<2xcomplex<f32>>
// CHECK-NEXT:    memref.alloc() : memref<3xcomplex<f32>>
func.func @at_and_over_the_limit() {
  %a = memref.alloc() : memref<128xi1>
  %b = memref.alloc() : memref<129xi1>
  %c = memref.alloc() : memref<2xcomplex<f32>>
  %d = memref.alloc() : memref<3xcomplex<f32>>
  return
}

// CHECK-LABEL: func @sizes_that_are_no_ranks
// CHECK-NOT:     memref.alloca(
// CHECK:         return
func.func @sizes_that_are_no_ranks(%n: index, %unranked: memref<*xi8>) {
  %rank = memref.rank %unranked : memref<*xi8>
  %a = memref.alloc(%n) : memref<?xi8>
  %b = memref.alloc(%rank, %rank) : memref<?x?xi8>
  %c = memref.alloc() : memref<vector<[1]xi8>>
  return
}

// CHECK-LABEL: func @once_in_its_scope
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      memref.alloca(
// CHECK:         scf.while
// CHECK-NEXT:      memref.alloc(
func.func @once_in_its_scope(%c: i1) {
  scf.if %c {
    %a = memref.alloc() : memref<i8>
  }
  scf.while : () -> () {
    %a = memref.alloc() : memref<i8>
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: func @leaves_a_region_but_not_its_scope
// CHECK:         memref.alloca(
func.func @leaves_a_region_but_not_its_scope() {
  %r = scf.execute_region -> memref<i8> {
    %a = memref.alloc() : memref<i8>
    scf.yield %a : memref<i8>
  }
  return
}
