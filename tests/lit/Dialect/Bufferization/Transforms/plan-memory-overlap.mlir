// The interpreter catches a plan in which two live buffers share bytes.
// RUN: mlopt %s --run | FileCheck %s
// RUN: sed 's/constant 8/constant 4/' %s | not mlopt --run 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK: 1
// BAD: error: data that an overlapping buffer in the arena overwrote reaches
// BAD: note: it comes from this 'memref.view'
// BAD-NEXT: %second =
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %offset = arith.constant 8 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i16
  %arena = memref.alloc() {alignment = 64} : memref<16xi8>
  %first = memref.view %arena[%c0][] : memref<16xi8> to memref<2xi32>
  %second = memref.view %arena[%offset][] : memref<16xi8> to memref<1xi16>
  linalg.fill ins(%one : i32) outs(%first : memref<2xi32>)
  linalg.fill ins(%two : i16) outs(%second : memref<1xi16>)
  %x = memref.load %first[%c1] : memref<2xi32>
  memref.dealloc %arena : memref<16xi8>
  return %x : i32
}
