// RUN: mlopt %s --canonicalize | FileCheck %s --check-prefixes=SUM,PRODUCT
// RUN: mlopt %s --canonicalize=disable-patterns=AddIAddConstant | FileCheck %s --check-prefixes=NO-SUM,PRODUCT
// RUN: mlopt %s --canonicalize=enable-patterns=AddIAddConstant | FileCheck %s --check-prefixes=SUM,NO-PRODUCT
// RUN: not mlopt %s --canonicalize='max-iterations=1 test-convergence' 2>&1 | FileCheck %s --check-prefix=LIMIT

// SUM: arith.addi %arg0, %c6_i32
// NO-SUM: arith.addi %0, %c3_i32
// PRODUCT: arith.muli %arg0, %c9_i32
// NO-PRODUCT: arith.muli %1, %c3_i32
// LIMIT: error: 'builtin.module' op still changed in canonicalization sweep 1
func.func @f(%x: i32) -> (i32, i32) {
  %three = arith.constant 3 : i32
  %0 = arith.addi %x, %three : i32
  %1 = arith.addi %0, %three : i32
  %2 = arith.muli %x, %three : i32
  %3 = arith.muli %2, %three : i32
  return %1, %3 : i32, i32
}
