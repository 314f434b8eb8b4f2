// A limit that holds says what it does not cover.
// RUN: mlopt %s --plan-memory=limit=100 -o /dev/null 2>&1 | FileCheck %s

func.func private @unknown() -> memref<4xf32>

// CHECK-NOT: of @covered
func.func @covered() {
  %a = memref.alloc() : memref<16xf32>
  memref.dealloc %a : memref<16xf32>
  return
}

// CHECK: warning: the limit of 100 bytes does not cover all the memory of @buffers
// CHECK: note: a 'memref<?xf32>' stays on the heap, since its size depends on data
// CHECK: note: a 'memref<400xf32>' of 1600 bytes stays on the heap, since it is returned
// CHECK: note: a 'memref<300xf32>' of 1200 bytes is on the stack
// CHECK: note: a 'memref<400xf32>' of 1600 bytes stays on the heap, since 'bufferization.clone' allocates it
// CHECK: note: a buffer comes from a function whose body is not known
func.func @buffers(%count: memref<index>) -> memref<400xf32> {
  %n = memref.load %count[] : memref<index>
  %dynamic = memref.alloc(%n) : memref<?xf32>
  %result = memref.alloc() : memref<400xf32>
  %stack = memref.alloca() : memref<300xf32>
  %clone = bufferization.clone %result : memref<400xf32> to memref<400xf32>
  %foreign = call @unknown() : () -> memref<4xf32>
  return %result : memref<400xf32>
}

// CHECK: warning: {{.*}} of @calls
// CHECK: note: this call holds 64 bytes of arena on top of the caller's 64
// CHECK: note: each level of this recursion has an arena of its own
func.func @calls() {
  %a = memref.alloc() : memref<16xf32>
  call @covered() : () -> ()
  call @calls() : () -> ()
  memref.dealloc %a : memref<16xf32>
  return
}

// CHECK: warning: {{.*}} of @tensors
// CHECK: note: tensors count only once they are bufferized
func.func @tensors(%t: tensor<400xf32>) -> tensor<400xf32> {
  %r = arith.addf %t, %t : tensor<400xf32>
  return %r : tensor<400xf32>
}
