// A call does to its operands just what its callee does.
// RUN: mlopt %s --plan-memory=alignment=1 | FileCheck %s

!m = memref<4xi8>

func.func private @external(!m)

func.func @first(%a: !m, %b: !m) -> !m {
  return %a : !m
}

func.func @frees_second(%a: !m, %b: !m) {
  memref.dealloc %b : !m
  return
}

func.func @stores(%a: !m, %slot: memref<!m>) {
  memref.store %a, %slot[] : memref<!m>
  return
}

func.func @lends(%a: !m) {
  call @external(%a) : (!m) -> ()
  return
}

func.func @either(%a: !m, %other: memref<!m>, %c: i1) -> !m {
  %loaded = memref.load %other[] : memref<!m>
  %r = arith.select %c, %a, %loaded : !m
  return %r : !m
}

// CHECK-LABEL: func @only_one_operand_comes_back(
// CHECK:         memref.alloc() : memref<4xi8>
// CHECK-NEXT:    memref.view
func.func @only_one_operand_comes_back() -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %r = call @first(%a, %b) : (!m, !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @freed_under_the_results_name(
// CHECK:         %[[ARENA:.*]] = memref.alloc() {alignment = 1 : i64} : memref<8xi8>
// CHECK-NOT:     memref.alloc
// CHECK:         memref.copy
// CHECK-NEXT:    memref.dealloc %[[ARENA]]
func.func @freed_under_the_results_name(%io: !m) {
  %a = memref.alloc() : !m
  %r = call @first(%a, %io) : (!m, !m) -> !m
  %b = memref.alloc() : !m
  memref.copy %r, %b : !m to !m
  memref.dealloc %r : !m
  return
}

// CHECK-LABEL: func @free_may_be_of_another_buffer(
// CHECK-NOT:     memref.view
// CHECK:         memref.dealloc
func.func @free_may_be_of_another_buffer(%other: memref<!m>, %c: i1) {
  %a = memref.alloc() : !m
  %r = call @either(%a, %other, %c) : (!m, memref<!m>, i1) -> !m
  memref.dealloc %r : !m
  return
}

// CHECK-LABEL: func @callee_frees_keeps_or_lends(
// CHECK:         memref.view
// CHECK-COUNT-3: memref.alloc() : memref<4xi8>
func.func @callee_frees_keeps_or_lends(%slot: memref<!m>) {
  %untouched = memref.alloc() : !m
  %freed = memref.alloc() : !m
  %stored = memref.alloc() : !m
  %lent = memref.alloc() : !m
  call @frees_second(%untouched, %freed) : (!m, !m) -> ()
  call @stores(%stored, %slot) : (!m, memref<!m>) -> ()
  memref.dealloc %stored : !m
  call @lends(%lent) : (!m) -> ()
  return
}

// The external function may use %lent until it is freed, so only %after can take its place.
// CHECK-LABEL: func @loan_ends_with_the_free(
// CHECK:         memref.alloc() {alignment = 1 : i64} : memref<7xi8>
// CHECK-NOT:     memref.alloc
func.func @loan_ends_with_the_free(%x: i8, %i: index) {
  %lent = memref.alloc() : !m
  call @lends(%lent) : (!m) -> ()
  %during = memref.alloc() : memref<3xi8>
  memref.store %x, %during[%i] : memref<3xi8>
  memref.dealloc %lent : !m
  %after = memref.alloc() : memref<5xi8>
  memref.store %x, %after[%i] : memref<5xi8>
  return
}

// CHECK-LABEL: func @loan_may_not_end(
// CHECK-NOT:     memref.view
func.func @loan_may_not_end(%c: i1) {
  %lent = memref.alloc() : !m
  call @external(%lent) : (!m) -> ()
  scf.if %c {
    memref.dealloc %lent : !m
  }
  return
}

// CHECK-LABEL: func @recursion_may_do_anything(
// CHECK-NOT:     memref.view
func.func @recursion_may_do_anything(%m: !m) {
  %a = memref.alloc() : !m
  call @recursion_may_do_anything(%a) : (!m) -> ()
  memref.dealloc %a : !m
  return
}

// CHECK-LABEL: func private @makes(
// CHECK-SAME:    %arg0: index {demo.tag}, %arg1: memref<4xi8> {mlopt.result_buffer}, %arg2: memref<?xi8> {mlopt.result_buffer}) ->
// CHECK-COUNT-3: memref.alloc
// CHECK-NOT:     memref.alloc
// CHECK:         return
func.func private @makes(%n: index {demo.tag}) -> (memref<?xi8>, memref<?xi8>, memref<?xi8>, memref<2xi8, strided<[2]>>, !m) {
  %static = memref.alloc() {alignment = 32} : !m
  %view = memref.cast %static : !m to memref<?xi8>
  %dynamic = memref.alloc(%n) : memref<?xi8>
  %byte = memref.load %static[%n] : !m
  %count = arith.index_cast %byte : i8 to index
  %of_data = memref.alloc(%count) : memref<?xi8>
  %strided = memref.alloc() : memref<2xi8, strided<[2]>>
  cf.br ^later
^later:
  %late = memref.alloc() : !m
  return %view, %dynamic, %of_data, %strided, %late : memref<?xi8>, memref<?xi8>, memref<?xi8>, memref<2xi8, strided<[2]>>, !m
}

// CHECK-LABEL: func private @one_of_two(%arg0: i1) ->
func.func private @one_of_two(%c: i1) -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  cf.cond_br %c, ^first, ^second
^first:
  return %a : !m
^second:
  return %b : !m
}

// CHECK-LABEL: func @public_result() ->
func.func @public_result() -> !m {
  %a = memref.alloc() : !m
  return %a : !m
}

// CHECK-LABEL: func private @recursive_result() ->
func.func private @recursive_result() -> !m {
  %inner = call @recursive_result() : () -> !m
  %a = memref.alloc() : !m
  return %a : !m
}

// CHECK-LABEL: func @results_are_temporaries_of_the_caller(
// CHECK:         memref.alloc() {alignment = 32 : i64} : memref<10xi8>
// CHECK:         call @makes(%{{.*}}, %view, %view{{.*}}) {arg_attrs = [{demo.tag}, {}, {}]}
func.func @results_are_temporaries_of_the_caller(%c: i1) {
  %six = arith.constant 6 : index
  %r:5 = call @makes(%six) {arg_attrs = [{demo.tag}]} : (index) -> (memref<?xi8>, memref<?xi8>, memref<?xi8>, memref<2xi8, strided<[2]>>, !m)
  %s = call @one_of_two(%c) : (i1) -> !m
  %t = call @public_result() : () -> !m
  return
}

// CHECK-LABEL: func private @nobody_calls() {
// CHECK:         memref.alloc() {alignment = 1 : i64} : memref<4xi8>
func.func private @nobody_calls() {
  %a = memref.alloc() : !m
  return
}
