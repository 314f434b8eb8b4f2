// RUN: mlopt %s --run | FileCheck %s --match-full-lines

// Operands that overlap see what earlier iterations wrote, as in compiled loops.
memref.global "private" @square : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @square : memref<2x2xi32>
  linalg.transpose ins(%g : memref<2x2xi32>) outs(%g : memref<2x2xi32>) permutation = [1, 0]
  %r4 = vector.transfer_read %g[%c0, %c0], %pad : memref<2x2xi32>, vector<2x2xi32>
  // CHECK: ( ( 1, 3 ), ( 3, 4 ) )
  vector.print %r4 : vector<2x2xi32>
  linalg.matmul ins(%g, %g : memref<2x2xi32>, memref<2x2xi32>) outs(%g : memref<2x2xi32>)
  %r6 = vector.transfer_read %g[%c0, %c0], %pad : memref<2x2xi32>, vector<2x2xi32>
  // CHECK-NEXT: ( ( 11, 180 ), ( 180, 1050051620 ) )
  vector.print %r6 : vector<2x2xi32>
  return
}
