// Which of a program's own frees stay where they are, and which the pass places anew.
// RUN: mlopt %s --buffer-deallocation-pipeline | FileCheck %s
// RUN: mlopt %s --pass-pipeline="builtin.module(func.func(buffer-deallocation-pipeline))" | FileCheck %s

!m = memref<i8>

func.func private @one(!m) -> !m
func.func private @work()
func.func private @use(!m)

// CHECK-LABEL: func @result_of_a_call(
// CHECK-NEXT:    %[[R:.*]] = call @one
// CHECK-NEXT:    memref.dealloc %[[R]]
// CHECK-NEXT:    call @work
// CHECK-NEXT:    return
func.func @result_of_a_call(%m: !m) {
  %r = call @one(%m) : (!m) -> !m
  memref.dealloc %r : !m
  call @work() : () -> ()
  return
}

// CHECK-LABEL: func @under_the_name_of_a_view(
// CHECK:         memref.dealloc
// CHECK-NEXT:    call @work
// CHECK-NEXT:    return
func.func @under_the_name_of_a_view() {
  %a = memref.alloc() : !m
  call @use(%a) : (!m) -> ()
  %view = memref.expand_shape %a [] output_shape [1] : !m into memref<1xi8>
  memref.dealloc %view : memref<1xi8>
  call @work() : () -> ()
  return
}

// CHECK-LABEL: func @buffer_is_also_chosen(
// CHECK-NOT:     memref.dealloc
// CHECK:         call @work
// CHECK-NEXT:    memref.dealloc
// CHECK-NEXT:    return
func.func @buffer_is_also_chosen(%m: !m, %c: i1) {
  %a = memref.alloc() : !m
  %either = arith.select %c, %a, %m : !m
  call @use(%either) : (!m) -> ()
  memref.dealloc %a : !m
  call @work() : () -> ()
  return
}

// The free may be of a new buffer, so it is the pass's to place, and the argument stays the caller's.
// CHECK-LABEL: func @either_of_two_is_freed(
// CHECK:         %[[NEW:.*]] = memref.alloc
// CHECK-NOT:     memref.dealloc
// CHECK:         call @work
// CHECK-NEXT:    memref.dealloc %[[NEW]]
// CHECK-NEXT:    return
func.func @either_of_two_is_freed(%m: !m, %c: i1) {
  %a = memref.alloc() : !m
  call @use(%a) : (!m) -> ()
  %either = arith.select %c, %a, %m : !m
  memref.dealloc %either : !m
  call @work() : () -> ()
  return
}

// CHECK-LABEL: func @loaded_buffer(
// CHECK-NEXT:    %[[LOADED:.*]] = memref.load
// CHECK-NEXT:    memref.dealloc %[[LOADED]]
func.func @loaded_buffer(%slot: memref<!m>) {
  %loaded = memref.load %slot[] : memref<!m>
  memref.dealloc %loaded : !m
  return
}

// CHECK-LABEL: func @stores_a_result(
// CHECK-NOT:     memref.dealloc
func.func @stores_a_result(%m: !m, %slot: memref<!m>) {
  %r = call @one(%m) : (!m) -> !m
  memref.store %r, %slot[] : memref<!m>
  return
}

// A call returns a buffer of its own, so what it is given is not stored.
// CHECK-LABEL: func @operand_is_not_the_result(
// CHECK:         %[[A:.*]] = memref.alloc
// CHECK:         memref.dealloc %[[A]]
// CHECK:         memref.dealloc
// CHECK-NOT:     memref.dealloc
func.func @operand_is_not_the_result(%slot: memref<!m>) {
  %a = memref.alloc() : !m
  %r = call @one(%a) : (!m) -> !m
  memref.store %r, %slot[] : memref<!m>
  %b = memref.alloc() : !m
  call @stores_a_result(%b, %slot) : (!m, memref<!m>) -> ()
  return
}
