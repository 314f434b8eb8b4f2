// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --inline=default-pipeline= | FileCheck %s
// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --inline | FileCheck %s --check-prefix=SIMPLIFY
// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --inline='default-pipeline= inlining-threshold=100' \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=SMALL

// CHECK-NOT: @square
// CHECK-LABEL: func @fourth_power(
// CHECK-NEXT: %[[A:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: %[[B:.*]] = arith.muli %[[A]], %[[A]]
// CHECK-NEXT: return %[[B]]
// SMALL-LABEL: func @fourth_power(
// SMALL-NEXT: loc(callsite("lib.py":1:1 at callsite("lib.py":9:1 at "main.py":2:1)))
func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32 loc(callsite("lib.py":1:1 at "lib.py":9:1))
  return %0 : i32
}
func.func private @square_unused() {
  return
}
func.func @fourth_power(%x: i32) -> i32 {
  %0 = call @square(%x) : (i32) -> i32 loc("main.py":2:1)
  %1 = call @square(%0) : (i32) -> i32
  return %1 : i32
}

// -----

func.func @pick(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  return %x : i32
^b:
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}
// CHECK-LABEL: func @several_returns(
// CHECK: cf.br ^bb3(%arg0 : i32)
// CHECK: ^bb3(%[[FIRST:.*]]: i32):
// CHECK: cf.br ^bb6(%[[FIRST]] : i32)
// CHECK: ^bb6(%[[SECOND:.*]]: i32):
// CHECK-NEXT: return %[[SECOND]]
// SIMPLIFY-LABEL: func @several_returns(
// SIMPLIFY-NEXT: return %arg0
// SMALL-LABEL: func @several_returns(
// SMALL-COUNT-2: call @pick
func.func @several_returns(%x: i32) -> i32 {
  %true = arith.constant true
  %0 = call @pick(%true, %x) : (i1, i32) -> i32
  %1 = call @pick(%true, %0) : (i1, i32) -> i32
  return %1 : i32
}
// CHECK-LABEL: func @no_branches_in_one_block(
// CHECK: call @pick
func.func @no_branches_in_one_block(%c: i1, %x: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = func.call @pick(%c, %x) : (i1, i32) -> i32
    scf.yield %1 : i32
  } else {
    scf.yield %x : i32
  }
  return %0 : i32
}

// -----

func.func private @marked() attributes {no_inline} {
  return
}
func.func private @plain() {
  return
}
func.func private @opaque() {
  "some.op"() : () -> ()
  return
}
// CHECK-LABEL: func @left_alone(
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @plain
// CHECK-NEXT: call @opaque
// CHECK-NEXT: call @left_alone
func.func @left_alone(%x: i32) -> i64 {
  call @marked() : () -> ()
  call @plain() {no_inline} : () -> ()
  call @opaque() : () -> ()
  %0 = call @left_alone(%x) : (i32) -> i64
  return %0 : i64
}

// -----

func.func private @tick(i32)
// CHECK-LABEL: func @one(
// CHECK-COUNT-13: call @tick
// CHECK-NEXT: call @two
// CHECK-LABEL: func private @two(
// CHECK-COUNT-3: call @tick
// CHECK-NEXT: call @two
// CHECK-NOT: @three
func.func @one(%x: i32) {
  call @tick(%x) : (i32) -> ()
  call @two(%x) : (i32) -> ()
  return
}
func.func private @two(%x: i32) {
  call @tick(%x) : (i32) -> ()
  call @three(%x) : (i32) -> ()
  return
}
func.func private @three(%x: i32) {
  call @tick(%x) : (i32) -> ()
  call @one(%x) : (i32) -> ()
  return
}

// -----

func.func @by_dimension(%m: memref<8xf32>, %i: index) -> f32 {
  %0 = affine.load %m[%i] : memref<8xf32>
  return %0 : f32
}
func.func @by_symbol(%m: memref<8xf32>, %i: index) -> f32 {
  %0 = affine.load %m[symbol(%i)] : memref<8xf32>
  return %0 : f32
}
// CHECK-LABEL: func @affine_operands(
// CHECK: affine.for
// CHECK-NEXT: affine.load
// CHECK-NEXT: call @by_symbol
// CHECK: scf.for
// CHECK-NEXT: call @by_dimension
func.func @affine_operands(%m: memref<8xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %0 = func.call @by_dimension(%m, %i) : (memref<8xf32>, index) -> f32
    %1 = func.call @by_symbol(%m, %i) : (memref<8xf32>, index) -> f32
  }
  scf.for %i = %n to %n step %n {
    %0 = func.call @by_dimension(%m, %i) : (memref<8xf32>, index) -> f32
  }
  return
}
