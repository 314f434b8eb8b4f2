// RUN: mlopt %s --buffer-deallocation-pipeline -o %t && FileCheck %s < %t
// RUN: mlopt %t --buffer-deallocation-pipeline | diff %t -

func.func private @use(memref<4xi32>)

// CHECK-LABEL: func @early_free_stays
// CHECK: call @use(%[[A:[a-z_0-9]+]])
// CHECK-NEXT: memref.dealloc %[[A]]
// CHECK: call @use(%[[B:[a-z_0-9]+]])
// CHECK-NEXT: memref.dealloc %[[B]]
// CHECK-NEXT: return
func.func @early_free_stays() {
  %a = memref.alloc() : memref<4xi32>
  call @use(%a) : (memref<4xi32>) -> ()
  memref.dealloc %a : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  call @use(%b) : (memref<4xi32>) -> ()
  return
}

// CHECK-LABEL: func @freed_on_one_path
// CHECK-NOT: scf.if
// CHECK: memref.dealloc
// CHECK-NEXT: return
func.func @freed_on_one_path(%c: i1) {
  %a = memref.alloc() : memref<4xi32>
  call @use(%a) : (memref<4xi32>) -> ()
  scf.if %c {
    memref.dealloc %a : memref<4xi32>
  }
  return
}

// CHECK-LABEL: func private @consume
// CHECK-NEXT: memref.dealloc %arg0
func.func private @consume(%m: memref<4xi32>) {
  memref.dealloc %m : memref<4xi32>
  return
}

func.func private @remember(%m: memref<4xi32>, %slot: memref<memref<4xi32>>) {
  memref.store %m, %slot[] : memref<memref<4xi32>>
  return
}

// CHECK-LABEL: func @handed_over
// CHECK-NOT: memref.dealloc
func.func @handed_over(%slot: memref<memref<4xi32>>) {
  %a = memref.alloc() : memref<4xi32>
  call @consume(%a) : (memref<4xi32>) -> ()
  %b = memref.alloc() : memref<4xi32>
  call @remember(%b, %slot) : (memref<4xi32>, memref<memref<4xi32>>) -> ()
  return
}
