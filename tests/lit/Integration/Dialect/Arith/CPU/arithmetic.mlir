// RUN: mlopt %s --run | FileCheck %s --match-full-lines

func.func @main() {
  %a = arith.constant dense<[-64, 63, -7, 7]> : vector<4xi7>
  %b = arith.constant dense<[3, 2, 2, -2]> : vector<4xi7>
  %n = arith.constant dense<[0, 1, 3, 6]> : vector<4xi7>
  %r3 = arith.addi %a, %b : vector<4xi7>
  // CHECK: ( -61, -63, -5, 5 )
  vector.print %r3 : vector<4xi7>
  %r4 = arith.muli %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -64, -2, -14, -14 )
  vector.print %r4 : vector<4xi7>
  %r5 = arith.divsi %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -21, 31, -3, -3 )
  vector.print %r5 : vector<4xi7>
  %r6 = arith.divui %a, %b : vector<4xi7>
  // CHECK-NEXT: ( 21, 31, 60, 0 )
  vector.print %r6 : vector<4xi7>
  %r7 = arith.remsi %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -1, 1, -1, 1 )
  vector.print %r7 : vector<4xi7>
  %r8 = arith.remui %a, %b : vector<4xi7>
  // CHECK-NEXT: ( 1, 1, 1, 7 )
  vector.print %r8 : vector<4xi7>
  %r9 = arith.ceildivsi %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -21, 32, -3, -3 )
  vector.print %r9 : vector<4xi7>
  %r10 = arith.floordivsi %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -22, 31, -4, -4 )
  vector.print %r10 : vector<4xi7>
  %r11 = arith.ceildivui %a, %b : vector<4xi7>
  // CHECK-NEXT: ( 22, 32, 61, 1 )
  vector.print %r11 : vector<4xi7>
  %r12 = arith.maxui %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -64, 63, -7, -2 )
  vector.print %r12 : vector<4xi7>
  %r13 = arith.shli %a, %n : vector<4xi7>
  // CHECK-NEXT: ( -64, -2, -56, -64 )
  vector.print %r13 : vector<4xi7>
  %r14 = arith.shrsi %a, %n : vector<4xi7>
  // CHECK-NEXT: ( -64, 31, -1, 0 )
  vector.print %r14 : vector<4xi7>
  %r15 = arith.shrui %a, %n : vector<4xi7>
  // CHECK-NEXT: ( -64, 31, 15, 0 )
  vector.print %r15 : vector<4xi7>
  %r16 = arith.cmpi ult, %a, %b : vector<4xi7>
  // CHECK-NEXT: ( 0, 0, 0, 1 )
  vector.print %r16 : vector<4xi1>
  %r17 = arith.extui %a : vector<4xi7> to vector<4xi32>
  // CHECK-NEXT: ( 64, 63, 121, 7 )
  vector.print %r17 : vector<4xi32>
  %r18 = arith.uitofp %a : vector<4xi7> to vector<4xf32>
  // CHECK-NEXT: ( 64, 63, 121, 7 )
  vector.print %r18 : vector<4xf32>
  %r19 = math.ctlz %n : vector<4xi7>
  // CHECK-NEXT: ( 7, 6, 5, 4 )
  vector.print %r19 : vector<4xi7>
  %r20 = math.cttz %n : vector<4xi7>
  // CHECK-NEXT: ( 7, 0, 0, 1 )
  vector.print %r20 : vector<4xi7>
  %r21 = math.ctpop %a : vector<4xi7>
  // CHECK-NEXT: ( 1, 6, 5, 3 )
  vector.print %r21 : vector<4xi7>
  %low, %high = arith.mulsi_extended %a, %b : vector<4xi7>
  // CHECK-NEXT: ( -2, 0, -1, -1 )
  vector.print %high : vector<4xi7>
  %sum, %carry = arith.addui_extended %a, %b : vector<4xi7>, vector<4xi1>
  // CHECK-NEXT: ( 0, 0, 0, 1 )
  vector.print %carry : vector<4xi1>

  %big = arith.constant 1267650600228229401496703205377 : i128
  %c90 = arith.constant 90 : i128
  %cube = arith.muli %big, %big : i128
  %top = arith.shrui %cube, %c90 : i128
  %r31 = arith.trunci %top : i128 to i64
  // CHECK-NEXT: 2048
  vector.print %r31 : i64

  %x = arith.constant dense<[-0.0, 2.5, 0x7FC00000, -1.5]> : vector<4xf32>
  %y = arith.constant dense<[0.0, 1.0, 3.0, 0x7F800000]> : vector<4xf32>
  %r35 = arith.maximumf %x, %y : vector<4xf32>
  // CHECK-NEXT: ( 0, 2.5, nan, inf )
  vector.print %r35 : vector<4xf32>
  %r36 = arith.minimumf %x, %y : vector<4xf32>
  // CHECK-NEXT: ( -0, 1, nan, -1.5 )
  vector.print %r36 : vector<4xf32>
  %r37 = arith.cmpf ult, %x, %y : vector<4xf32>
  // CHECK-NEXT: ( 0, 0, 1, 1 )
  vector.print %r37 : vector<4xi1>
  %r38 = arith.cmpf one, %x, %y : vector<4xf32>
  // CHECK-NEXT: ( 0, 1, 0, 1 )
  vector.print %r38 : vector<4xi1>
  %r39 = math.round %x : vector<4xf32>
  // CHECK-NEXT: ( -0, 3, nan, -2 )
  vector.print %r39 : vector<4xf32>
  %r40 = math.roundeven %x : vector<4xf32>
  // CHECK-NEXT: ( -0, 2, nan, -2 )
  vector.print %r40 : vector<4xf32>
  %r41 = math.exp %x : vector<4xf32>
  // CHECK-NEXT: ( 1, 12.1825, nan, 0.22313 )
  vector.print %r41 : vector<4xf32>
  %r42 = arith.bitcast %y : vector<4xf32> to vector<4xi32>
  // CHECK-NEXT: ( 0, 1065353216, 1077936128, 2139095040 )
  vector.print %r42 : vector<4xi32>
  %pi = arith.constant 3.14159 : f32
  %half = arith.truncf %pi : f32 to f16
  %square = arith.mulf %half, %half : f16
  %r46 = arith.extf %square : f16 to f32
  // CHECK-NEXT: 9.86719
  vector.print %r46 : f32
  %brain = arith.truncf %pi : f32 to bf16
  %r48 = arith.extf %brain : bf16 to f32
  // CHECK-NEXT: 3.14062
  vector.print %r48 : f32

  %i = index.constant -9
  %j = index.constant 4
  %k = index.floordivs %i, %j
  %r53 = index.casts %k : index to i32
  // CHECK-NEXT: -3
  vector.print %r53 : i32
  %z = complex.constant [3.0 : f32, -4.0 : f32] : complex<f32>
  %zz = complex.mul %z, %z : complex<f32>
  %r56 = complex.im %zz : complex<f32>
  // CHECK-NEXT: -24
  vector.print %r56 : f32
  %r57 = complex.abs %z : complex<f32>
  // CHECK-NEXT: 5
  vector.print %r57 : f32
  return
}
