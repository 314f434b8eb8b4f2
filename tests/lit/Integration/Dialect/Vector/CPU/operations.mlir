// RUN: mlopt %s --run | FileCheck %s --match-full-lines

memref.global "private" @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %r = arith.constant dense<[7, -8, 9]> : vector<3xi32>
  %p = arith.constant dense<[10, 20]> : vector<2xi32>
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %mask = vector.create_mask %c2 : vector<3xi1>
  %r6 = vector.create_mask %c1, %c2 : vector<2x3xi1>
  // CHECK: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  vector.print %r6 : vector<2x3xi1>
  %r7 = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  vector.print %r7 : vector<3x2xi32>
  %r8 = vector.insert %r, %m[1] : vector<3xi32> into vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 7, -8, 9 ) )
  vector.print %r8 : vector<2x3xi32>
  %r9 = vector.shuffle %r, %p [4, 0, 2] : vector<3xi32>, vector<2xi32>
  // CHECK-NEXT: ( 20, 7, 9 )
  vector.print %r9 : vector<3xi32>
  %r10 = vector.interleave %r, %r : vector<3xi32> -> vector<6xi32>
  // CHECK-NEXT: ( 7, 7, -8, -8, 9, 9 )
  vector.print %r10 : vector<6xi32>
  %r11 = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xi32> to vector<2x2xi32>
  // CHECK-NEXT: ( ( 2, 3 ), ( 5, 6 ) )
  vector.print %r11 : vector<2x2xi32>
  %r12 = vector.insert_strided_slice %p, %m {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 10, 20 ) )
  vector.print %r12 : vector<2x3xi32>
  %r13 = vector.bitcast %r : vector<3xi32> to vector<6xi16>
  // CHECK-NEXT: ( 7, 0, -8, -1, 9, 0 )
  vector.print %r13 : vector<6xi16>
  %r14 = vector.outerproduct %p, %r, %m : vector<2xi32>, vector<3xi32>
  // CHECK-NEXT: ( ( 71, -78, 93 ), ( 144, -155, 186 ) )
  vector.print %r14 : vector<2x3xi32>
  %r15 = vector.reduction <minui>, %r : vector<3xi32> into i32
  // CHECK-NEXT: 7
  vector.print %r15 : i32
  %r16 = vector.mask %mask { vector.reduction <mul>, %r : vector<3xi32> into i32 } : vector<3xi1> -> i32
  // CHECK-NEXT: -56
  vector.print %r16 : i32
  %r17 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %r, %p : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  // CHECK-NEXT: ( 28, 62 )
  vector.print %r17 : vector<2xi32>

  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @grid : memref<3x4xi32>
  %r22 = vector.transfer_read %g[%c2, %c2], %pad : memref<3x4xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 22, 23, -1 ), ( -1, -1, -1 ) )
  vector.print %r22 : vector<2x3xi32>
  %corner = vector.create_mask %c2, %c1 : vector<3x2xi1>
  %r24 = vector.transfer_read %g[%c0, %c1], %pad, %corner {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 11, -1 ), ( -1, -1, -1 ) )
  vector.print %r24 : vector<2x3xi32>
  %r25 = vector.transfer_read %g[%c1, %c0], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 10, 10, 10 ), ( 20, 20, 20 ) )
  vector.print %r25 : vector<2x3xi32>
  %r26 = vector.maskedload %g[%c2, %c2], %mask, %r : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  // CHECK-NEXT: ( 22, 23, 9 )
  vector.print %r26 : vector<3xi32>
  %steps = arith.constant dense<[3, 0, 99]> : vector<3xi32>
  %r28 = vector.gather %g[%c1, %c0] [%steps], %mask, %r : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  // CHECK-NEXT: ( 13, 10, 9 )
  vector.print %r28 : vector<3xi32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %r30 = vector.expandload %g[%c1, %c0], %ends, %r : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  // CHECK-NEXT: ( 10, -8, 11 )
  vector.print %r30 : vector<3xi32>
  vector.transfer_write %m, %g[%c2, %c2] : vector<2x3xi32>, memref<3x4xi32>
  vector.compressstore %g[%c0, %c0], %ends, %r : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  vector.scatter %g[%c1, %c0] [%steps], %mask, %r : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  %r34 = vector.transfer_read %g[%c0, %c0], %pad : memref<3x4xi32>, vector<3x4xi32>
  // CHECK-NEXT: ( ( 7, 9, 2, 3 ), ( -8, 11, 12, 7 ), ( 20, 21, 1, 2 ) )
  vector.print %r34 : vector<3x4xi32>
  return
}
