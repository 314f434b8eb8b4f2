// A buffer changes its owner in every way. The interpreter reports any leak, double free or use after free.
// RUN: mlopt %s --buffer-deallocation-pipeline=fewer-checks --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t

!m = memref<2xi32>

// CHECK-LABEL: func private @owner_never_changes(
// CHECK-NOT:     memref.extract_aligned_pointer_as_index
// CHECK:         bufferization.clone %arg0
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    return
func.func private @owner_never_changes(%given: !m, %c: i1) -> (memref<?xi32>, !m, i1, i1) {
  %returned = memref.alloc() : !m
  %temporary = memref.alloc() : !m
  %stack = memref.alloca() : !m
  memref.copy %given, %temporary : !m to !m
  memref.copy %temporary, %stack : !m to !m
  %false = arith.constant false
  %true = arith.constant true
  scf.if %c {
    %inner = memref.alloc() : !m
    memref.copy %given, %inner : !m to !m
    memref.copy %inner, %stack : !m to !m
  }
  memref.copy %stack, %returned : !m to !m
  %view = memref.cast %returned : !m to memref<?xi32>
  return %view, %given, %false, %true : memref<?xi32>, !m, i1, i1
}

// CHECK-LABEL: func private @copy_of(
func.func private @copy_of(%given: !m) -> !m {
  %new = memref.alloc() : !m
  memref.copy %given, %new : !m to !m
  return %new : !m
}

// CHECK-LABEL: func @passes_a_result_on(
// CHECK-NEXT:    call @copy_of
// CHECK-NEXT:    return
func.func @passes_a_result_on(%given: !m) -> !m {
  %r = call @copy_of(%given) : (!m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @two_results_are_apart(
// CHECK-NOT:     memref.extract_aligned_pointer_as_index
func.func @two_results_are_apart(%given: !m, %c: i1) -> !m {
  %a = call @copy_of(%given) : (!m) -> !m
  %b:4 = call @owner_never_changes(%a, %c) : (!m, i1) -> (memref<?xi32>, !m, i1, i1)
  return %b#1 : !m
}

// CHECK-LABEL: func @swaps_what_it_is_lent(
// CHECK-NOT:     memref.dealloc
func.func @swaps_what_it_is_lent(%a: !m, %b: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b) -> (!m, !m) {
    memref.copy %x, %y : !m to !m
    scf.yield %y, %x : !m, !m
  }
  return
}

// CHECK-LABEL: func @selects(
func.func @selects(%given: !m, %c: i1) -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  memref.copy %given, %a : !m to !m
  memref.copy %given, %b : !m to !m
  %own = arith.select %c, %a, %b : !m
  %mixed = arith.select %c, %given, %a : !m
  return %own, %mixed : !m, !m
}

// CHECK-LABEL: func @regions(
func.func @regions(%given: !m, %c: i1) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %first = memref.alloc() : !m
  memref.copy %given, %first : !m to !m
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%old = %first) -> !m {
    %next = scf.if %c -> !m {
      %new = memref.alloc() : !m
      memref.copy %old, %new : !m to !m
      scf.yield %new : !m
    } else {
      scf.yield %old : !m
    }
    scf.yield %next : !m
  }
  return %r : !m
}

// CHECK-LABEL: func @branches(
func.func @branches(%given: !m, %c: i1) {
  %through = memref.alloc() : !m
  %passed = memref.alloc() : !m
  memref.copy %given, %through : !m to !m
  memref.copy %given, %passed : !m to !m
  cf.cond_br %c, ^left(%passed : !m), ^join(%given : !m)
^left(%a: !m):
  %unranked = memref.cast %a : !m to memref<*xi32>
  cf.br ^middle(%unranked : memref<*xi32>)
^middle(%any: memref<*xi32>):
  %ranked = memref.cast %any : memref<*xi32> to !m
  cf.br ^join(%ranked : !m)
^join(%b: !m):
  memref.copy %b, %through : !m to !m
  return
}

func.func private @one_buffer_twice(%given: !m) -> (!m, !m) {
  %new = memref.alloc() : !m
  memref.copy %given, %new : !m to !m
  return %new, %new : !m, !m
}

// Both results of a branch may be owned and be one buffer, so their addresses are compared.
// CHECK-LABEL: func @results_meet_inside(
// CHECK-COUNT-2: call @dealloc_helper
func.func @results_meet_inside(%given: !m, %c: i1) {
  %same:2 = scf.if %c -> (!m, !m) {
    %new = memref.alloc() : !m
    %view = memref.reinterpret_cast %new to offset: [0], sizes: [2], strides: [1] : !m to !m
    scf.yield %new, %view : !m, !m
  } else {
    %first = memref.alloc() : !m
    %second = memref.alloc() : !m
    scf.yield %first, %second : !m, !m
  }
  memref.copy %given, %same#0 : !m to !m
  memref.copy %given, %same#1 : !m to !m
  scf.execute_region no_inline {
    %twins:2 = scf.if %c -> (!m, !m) {
      %pair:2 = func.call @one_buffer_twice(%given) : (!m) -> (!m, !m)
      scf.yield %pair#1, %pair#0 : !m, !m
    } else {
      scf.yield %same#0, %given : !m, !m
    }
    memref.copy %given, %twins#0 : !m to !m
    memref.copy %twins#0, %twins#1 : !m to !m
    scf.yield
  }
  return
}
