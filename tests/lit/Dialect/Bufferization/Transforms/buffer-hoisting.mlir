// RUN: mlopt %s --buffer-hoisting | FileCheck %s

// CHECK-LABEL: func @to_the_dominator
// CHECK-NEXT: memref.alloc() : memref<4xi32>
// CHECK-NEXT: cf.cond_br
// CHECK: arith.addi
// CHECK-NEXT: memref.alloc(%{{.*}}) : memref<?xi32>
func.func @to_the_dominator(%c: i1, %a: memref<4xi32>, %b: memref<?xi32>, %n: index) {
  cf.cond_br %c, ^new, ^join(%a, %b : memref<4xi32>, memref<?xi32>)
^new:
  %static = memref.alloc() : memref<4xi32>
  %size = arith.addi %n, %n : index
  %dynamic = memref.alloc(%size) : memref<?xi32>
  cf.br ^join(%static, %dynamic : memref<4xi32>, memref<?xi32>)
^join(%x: memref<4xi32>, %y: memref<?xi32>):
  return
}

// CHECK-LABEL: func @out_of_a_branch_but_not_its_loop
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: scf.if
func.func @out_of_a_branch_but_not_its_loop(%c: i1, %a: memref<4xi32>, %n: index) -> memref<4xi32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%old = %a) -> memref<4xi32> {
    %1 = scf.if %c -> memref<4xi32> {
      %new = memref.alloc() : memref<4xi32>
      scf.yield %new : memref<4xi32>
    } else {
      scf.yield %old : memref<4xi32>
    }
    scf.yield %1 : memref<4xi32>
  }
  return %0 : memref<4xi32>
}

// Hoisted, %new would be %old from the second trip on.
// CHECK-LABEL: func @not_out_of_a_loop_of_branches
// CHECK-NEXT: cf.cond_br
// CHECK-NEXT: ^bb1(
// CHECK-NEXT: memref.alloc
func.func @not_out_of_a_loop_of_branches(%c: i1, %a: memref<4xi32>) -> memref<4xi32> {
  cf.cond_br %c, ^head(%a : memref<4xi32>), ^exit(%a : memref<4xi32>)
^head(%old: memref<4xi32>):
  %new = memref.alloc() : memref<4xi32>
  cf.cond_br %c, ^head(%new : memref<4xi32>), ^exit(%old : memref<4xi32>)
^exit(%last: memref<4xi32>):
  return %last : memref<4xi32>
}

// CHECK-LABEL: func @no_further_than_its_aliases_need
// CHECK-NEXT: cf.br
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: memref.alloc() : memref<4xi32>
// CHECK-NEXT: cf.cond_br
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: memref.alloc() : memref<5xi32>
func.func @no_further_than_its_aliases_need(%c: i1, %a: memref<4xi32>) {
  cf.br ^choice
^choice:
  cf.cond_br %c, ^new, ^next(%a : memref<4xi32>)
^new:
  %passed = memref.alloc() : memref<4xi32>
  %local = memref.alloc() : memref<5xi32>
  cf.br ^next(%passed : memref<4xi32>)
^next(%either: memref<4xi32>):
  return
}

// CHECK-LABEL: func @through_the_blocks_of_a_region
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: scf.execute_region
func.func @through_the_blocks_of_a_region() {
  %r = scf.execute_region -> memref<4xi32> {
    cf.br ^next
  ^next:
    %new = memref.alloc() : memref<4xi32>
    scf.yield %new : memref<4xi32>
  }
  return
}

// CHECK-LABEL: func @not_from_a_dead_block
// CHECK-NEXT: scf.execute_region
func.func @not_from_a_dead_block(%a: memref<4xi32>) {
  %r = scf.execute_region -> memref<4xi32> {
    scf.yield %a : memref<4xi32>
  ^dead:
    %new = memref.alloc() : memref<4xi32>
    scf.yield %new : memref<4xi32>
  }
  return
}
