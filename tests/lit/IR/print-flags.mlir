// RUN: mlopt %s --mlir-print-value-users | FileCheck %s --check-prefix=USERS
// RUN: mlopt %s --mlir-use-nameloc-as-prefix --mlir-print-unique-ssa-ids --mlir-print-assume-verified | FileCheck %s --check-prefix=NAMES
// RUN: mlopt %s --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PRETTY
// RUN: mlopt %s --mlir-print-skip-regions --no-implicit-module | FileCheck %s --check-prefix=SKIP

// USERS:      // %arg0 is used by %1
// USERS-NEXT: // %arg1 is used by %3, %2
// USERS-NEXT: %1 = arith.muli %arg0, %arg0 : i32 // users: %4, %5, %5, %sum, %overflow
// USERS-NEXT: arith.addui_extended %1, %1 : i32, i1 // unused
// USERS:      } // id: %2
// USERS:      return %1 : i32 // id: %4

// NAMES:      func.func @f(%one_side: i32, %arg1: i1)
// NAMES-NEXT: %area = arith.muli %one_side, %one_side
// NAMES-NEXT: %area_0, %area_1 = arith.addui_extended
// NAMES:      %1 = arith.negf
// NAMES:      %0 = arith.negf

// PRETTY: i32 "area" at shapes.py:3:4
// PRETTY: i1 ["area", "twice"]
// PRETTY: return %0 : i32 [unknown]

// SKIP: {{^}}func.func @f(%arg0: i32, %arg1: i1) -> i32 {...}
func.func @f(%x: i32 loc("one side"), %c: i1) -> i32 {
  %y = arith.muli %x, %x : i32 loc(callsite("area" at "shapes.py":3:4))
  %low, %carry = arith.addui_extended %y, %y : i32, i1 loc(fused["area", "twice"])
  scf.if %c {
    %real = arith.sitofp %y : i32 to f32 loc("real")
    %negated = arith.negf %real : f32
  }
  scf.if %c {
    %real = arith.sitofp %y : i32 to f32 loc("real")
    %negated = arith.negf %real : f32
  }
  return %y : i32 loc(unknown)
}
