// A branch yields a new buffer or passes one through. The interpreter reports any leak, double free or overlap.
// RUN: mlopt %s --buffer-deallocation-pipeline=fewer-checks --verify-semantics | FileCheck %s --check-prefix=FREES
// RUN: mlopt %s --buffer-deallocation-pipeline=fewer-checks --plan-memory=alignment=1 --verify-semantics 2> %t | FileCheck %s
// RUN: not grep warning %t

!m = memref<4xi32>

// FREES-LABEL: func @passes_a_temporary_through(
// FREES-NOT:     aligned_pointer
// FREES-NOT:     mlopt.if_owned
// CHECK-LABEL: func @passes_a_temporary_through(
// CHECK:         memref.alloc() {{.*}} memref<32xi8>
// CHECK-NOT:     memref.alloc(
func.func @passes_a_temporary_through(%given: !m, %c: i1) {
  %outer = memref.alloc() : !m
  memref.copy %given, %outer : !m to !m
  %either = scf.if %c -> !m {
    %new = memref.alloc() : !m
    linalg.add ins(%outer, %outer : !m, !m) outs(%new : !m)
    scf.yield %new : !m
  } else {
    scf.yield %outer : !m
  }
  linalg.mul ins(%either, %outer : !m, !m) outs(%given : !m)
  return
}

// FREES-LABEL: func @results_meet_only_outside(
// FREES-NOT:     aligned_pointer
// CHECK-LABEL: func @results_meet_only_outside(
// CHECK:         memref.alloc() {{.*}}xi8>
// CHECK-NOT:     memref.alloc(
func.func @results_meet_only_outside(%given: !m, %c: i1) {
  %outer = memref.alloc() : !m
  memref.copy %given, %outer : !m to !m
  %pair:2 = scf.if %c -> (!m, !m) {
    %new = memref.alloc() : !m
    linalg.add ins(%outer, %outer : !m, !m) outs(%new : !m)
    scf.yield %new, %outer : !m, !m
  } else {
    %new = memref.alloc() : !m
    linalg.mul ins(%outer, %outer : !m, !m) outs(%new : !m)
    scf.yield %outer, %new : !m, !m
  }
  linalg.sub ins(%pair#0, %pair#1 : !m, !m) outs(%given : !m)
  return
}

// FREES-LABEL: func private @passes_an_argument_through(
// FREES:         memref.dealloc %{{.*}} {mlopt.if_owned}
// CHECK-LABEL: func private @passes_an_argument_through(
// CHECK-NOT:     memref.{{(de)?}}alloc
func.func private @passes_an_argument_through(%given: !m, %c: i1) {
  %either = scf.if %c -> !m {
    %new = memref.alloc() : !m
    linalg.add ins(%given, %given : !m, !m) outs(%new : !m)
    scf.yield %new : !m
  } else {
    scf.yield %given : !m
  }
  linalg.mul ins(%either, %either : !m, !m) outs(%given : !m)
  return
}

// The callee frees nothing of its caller's, so that can lie in the arena too.
// CHECK-LABEL: func @lends_a_temporary(
// CHECK:         memref.alloc() {{.*}} memref<32xi8>
// CHECK-NOT:     memref.alloc(
func.func @lends_a_temporary(%given: !m, %c: i1) {
  %lent = memref.alloc() : !m
  memref.copy %given, %lent : !m to !m
  call @passes_an_argument_through(%lent, %c) : (!m, i1) -> ()
  memref.copy %lent, %given : !m to !m
  return
}

// CHECK-LABEL: func @passes_the_result_through(
// CHECK:         memref.alloc() {{.*}} memref<16xi8>
// CHECK:         memref.alloc() : memref<4xi32>
// CHECK-NOT:     memref.alloc(
func.func @passes_the_result_through(%given: !m, %c: i1) -> !m {
  %result = memref.alloc() : !m
  memref.copy %given, %result : !m to !m
  scf.execute_region no_inline {
    %either = scf.if %c -> !m {
      %new = memref.alloc() : !m
      linalg.add ins(%result, %result : !m, !m) outs(%new : !m)
      scf.yield %new : !m
    } else {
      scf.yield %result : !m
    }
    linalg.mul ins(%either, %given : !m, !m) outs(%result : !m)
    scf.yield
  }
  return %result : !m
}
