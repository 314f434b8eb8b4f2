// RUN: mlopt %s --split-input-file --allow-unregistered-dialect --symbol-dce | FileCheck %s

// CHECK: module {
// CHECK-NEXT: func.func private @callee()
// CHECK-NEXT: func.func private @named_in_attribute()
// CHECK-NEXT: module @inner {
// CHECK-NEXT: func.func nested @reached()
// CHECK-NEXT: }
// CHECK-NEXT: func.func @main() attributes {t.uses = [{f = @named_in_attribute}, @inner::@reached]} {
// CHECK-NEXT: call @callee() : () -> ()
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
func.func private @callee()
func.func private @named_in_attribute()
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}
module @inner {
  func.func nested @reached()
  func.func nested @not_reached()
}
func.func @main() attributes {t.uses = [{f = @named_in_attribute}, @inner::@reached]} {
  call @callee() : () -> ()
  return
}
