// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --canonicalize=region-simplify=aggressive | FileCheck %s

// CHECK-LABEL: @differences_become_arguments(
// CHECK-NEXT: %0 = "t.pick"() : () -> i32
// CHECK-NEXT: cf.switch %0 : i32, [
// CHECK-NEXT: default: ^bb1(%arg0 : i32),
// CHECK-NEXT: 1: ^bb1(%arg1 : i32),
// CHECK-NEXT: 2: ^bb2
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1(%1: i32):
// CHECK-NEXT: "t.use"(%1, %1, %0) : (i32, i32, i32) -> ()
// CHECK-NEXT: return
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: "t.use"(%arg1, %arg1, %0) {other} : (i32, i32, i32) -> ()
// CHECK-NEXT: return
func.func @differences_become_arguments(%x: i32, %y: i32) {
  %n = "t.pick"() : () -> i32
  cf.switch %n : i32, [default: ^a, 1: ^b, 2: ^c]
^a:
  "t.use"(%x, %x, %n) : (i32, i32, i32) -> ()
  return
^b:
  "t.use"(%y, %y, %n) : (i32, i32, i32) -> ()
  return
^c:
  "t.use"(%y, %y, %n) {other} : (i32, i32, i32) -> ()
  return
}

// -----

// CHECK-LABEL: @unknown_branch_takes_no_arguments(
// CHECK-NEXT: "t.fork"()[^bb1, ^bb2, ^bb3] : () -> ()
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: return %arg0 : i32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return %arg1 : i32
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %arg1 : i32
func.func @unknown_branch_takes_no_arguments(%x: i32, %y: i32) -> i32 {
  "t.fork"()[^a, ^b, ^c] : () -> ()
^a:
  return %x : i32
^b:
  return %y : i32
^c:
  return %y : i32
}
