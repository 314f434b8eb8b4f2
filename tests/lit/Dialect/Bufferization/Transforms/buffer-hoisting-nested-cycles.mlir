// RUN: mlopt %s --buffer-hoisting --mlir-pass-statistics 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=COUNT < %t

// COUNT: (S) 1 num-

!t = memref<4xi32>

// The inner loop repeats without the outer header. Hoisted there, %new would be %old from the second trip on.
// CHECK-LABEL: func @not_to_the_header_of_an_outer_loop
// CHECK:       ^bb2({{.*}}):
// CHECK-NEXT:    memref.alloc
func.func @not_to_the_header_of_an_outer_loop(%c: i1, %a: !t) {
  cf.br ^outer
^outer:
  cf.br ^inner(%a : !t)
^inner(%old: !t):
  %new = memref.alloc() : !t
  memref.copy %old, %new : !t to !t
  cf.cond_br %c, ^inner(%new : !t), ^latch
^latch:
  cf.cond_br %c, ^outer, ^exit
^exit:
  return
}

// CHECK-LABEL: func @to_the_header_of_its_own_loop
// CHECK:       ^bb1:
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    cf.cond_br
func.func @to_the_header_of_its_own_loop(%c: i1, %a: !t) {
  cf.br ^head
^head:
  cf.cond_br %c, ^new, ^join(%a : !t)
^new:
  %new = memref.alloc() : !t
  cf.br ^join(%new : !t)
^join(%either: !t):
  memref.copy %either, %a : !t to !t
  cf.cond_br %c, ^head, ^exit
^exit:
  return
}
