// RUN: mlopt %s --run | FileCheck %s --match-full-lines

func.func private @printMemrefI32(memref<*xi32>)
memref.global "private" constant @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %g = memref.get_global @grid : memref<3x4xi32>
  %odd = memref.subview %g[1, 1] [2, 2] [1, 2] : memref<3x4xi32> to memref<2x2xi32, strided<[4, 2], offset: 5>>
  %turned = memref.transpose %odd (i, j) -> (j, i) : memref<2x2xi32, strided<[4, 2], offset: 5>> to memref<2x2xi32, strided<[2, 4], offset: 5>>
  %turned_any = memref.cast %turned : memref<2x2xi32, strided<[2, 4], offset: 5>> to memref<*xi32>
  // CHECK: Unranked Memref base@ = {{.*}} rank = 2 offset = 5 sizes = [2, 2] strides = [2, 4] data =
  // CHECK-NEXT{LITERAL}: [[11,   21],
  // CHECK-NEXT: [13,   23]]
  call @printMemrefI32(%turned_any) : (memref<*xi32>) -> ()
  %flat = memref.collapse_shape %g [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 2, 3] : memref<12xi32> into memref<2x2x3xi32>
  %cube_any = memref.cast %cube : memref<2x2x3xi32> to memref<*xi32>
  // CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 3 offset = 0 sizes = [2, 2, 3] strides = [6, 3, 1] data =
  // CHECK-NEXT{LITERAL}: [[[0,    1,    2],
  // CHECK-NEXT: [3,    10,    11]],
  // CHECK-NEXT{LITERAL}: [[12,    13,    20],
  // CHECK-NEXT: [21,    22,    23]]]
  call @printMemrefI32(%cube_any) : (memref<*xi32>) -> ()
  %back = memref.reinterpret_cast %g to offset: [11], sizes: [3], strides: [-5] : memref<3x4xi32> to memref<3xi32, strided<[-5], offset: 11>>
  %back_any = memref.cast %back : memref<3xi32, strided<[-5], offset: 11>> to memref<*xi32>
  // CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 1 offset = 11 sizes = [3] strides = [-5] data =
  // CHECK-NEXT: [23,  12,  1]
  call @printMemrefI32(%back_any) : (memref<*xi32>) -> ()

  %bytes = memref.alloc() : memref<8xi8>
  %word = memref.view %bytes[%c4][] : memref<8xi8> to memref<i32>
  %x = arith.constant 0x01020304 : i32
  memref.store %x, %word[] : memref<i32>
  %r20 = memref.load %bytes[%c4] : memref<8xi8>
  // CHECK-NEXT: 4
  vector.print %r20 : i8
  %old = memref.atomic_rmw addi %x, %word[] : (i32, memref<i32>) -> i32
  %r22 = memref.load %bytes[%c4] : memref<8xi8>
  // CHECK-NEXT: 8
  vector.print %r22 : i8

  %slot = memref.alloca() : memref<memref<i32>>
  memref.store %word, %slot[] : memref<memref<i32>>
  %again = memref.load %slot[] : memref<memref<i32>>
  %r27 = memref.load %again[] : memref<i32>
  // CHECK-NEXT: 33818120
  vector.print %r27 : i32
  memref.dealloc %bytes : memref<8xi8>
  return
}
