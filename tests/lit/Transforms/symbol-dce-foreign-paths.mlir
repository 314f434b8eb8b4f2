// RUN: mlopt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s

// CHECK:     func.func private @named
// CHECK-NOT: @unnamed
module @inner attributes {sym_visibility = "private"} {
  func.func private @named()
  func.func private @unnamed()
}

func.func @user() attributes {test.target = #test.path<@inner::@named>} {
  return
}
