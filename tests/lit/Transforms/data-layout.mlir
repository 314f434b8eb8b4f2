// RUN: mlopt %s --promote-buffers-to-stack --plan-memory --verify-semantics | FileCheck %s

// CHECK: memref.alloc() {{.*}} : memref<1200xi8>
// CHECK: memref.alloca() : memref<256xindex>
// CHECK: memref.view {{.*}} to memref<300xindex>
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @narrow_indices(%x: index) -> index {
    %last = arith.constant 255 : index
    %small = memref.alloc() : memref<256xindex>
    %large = memref.alloc() : memref<300xindex>
    linalg.fill ins(%x : index) outs(%large : memref<300xindex>)
    %y = memref.load %large[%last] : memref<300xindex>
    memref.store %y, %small[%last] : memref<256xindex>
    %z = memref.load %small[%last] : memref<256xindex>
    return %z : index
  }
}
