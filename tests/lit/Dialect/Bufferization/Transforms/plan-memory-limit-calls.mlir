// A call holds the arena of its callee, and the largest of those that the callee's calls hold in turn.
// RUN: mlopt %s --split-input-file --plan-memory='alignment=1 limit=10' --verify-diagnostics -o /dev/null

func.func @three() {
  %a = memref.alloc() : memref<3xi8>
  return
}

func.func @five() {
  %a = memref.alloc() : memref<5xi8>
  return
}

func.func private @supplied() {
  %a = memref.alloc() : memref<2xi8>
  return
}

func.func @seven() {
  call @five() : () -> ()
  call @three() : () -> ()
  call @supplied() : () -> ()
  return
}

func.func @none_of_its_own() {
  call @seven() : () -> ()
  call @none_of_its_own() : () -> ()
  return
}

func.func @just_fits() {
  %a = memref.alloc() : memref<3xi8>
  call @none_of_its_own() : () -> ()
  return
}

// expected-warning @+1 {{does not cover all the memory of @one_more}}
func.func @one_more() {
  %a = memref.alloc() : memref<1xi8>
  // expected-note @+1 {{this call holds 10 bytes of arena on top of the caller's 1}}
  call @just_fits() : () -> ()
  return
}

// -----

// Its arena is part of its caller's, which is static.
func.func private @sized(%n: index) {
  %a = memref.alloc(%n) : memref<?xi8>
  return
}

func.func @caller() {
  %ten = arith.constant 10 : index
  call @sized(%ten) : (index) -> ()
  return
}

// expected-warning @+2 {{does not cover all the memory of @half_bounded}}
// expected-note @+1 {{its arena grows with arg0, arg2; --bound-arguments}}
func.func @half_bounded(%a: index, %b: index {mlopt.bound = array<i64: 2>}, %c: index) {
  %m = memref.alloc(%a, %b, %c) : memref<?x?x?xi8>
  return
}

// -----

// expected-error @+1 {{needs at least 11 bytes, over the limit of 10; 11 bytes are live at the peak}}
func.func @too_large_at_any_size(%n: index) {
  // expected-note @+1 {{live at the peak: 11 bytes of 'memref<11xi8>'}}
  %a = memref.alloc() : memref<11xi8>
  %b = memref.alloc(%n) : memref<?xi8>
  return
}

// -----

// expected-error @+1 {{needs 11 bytes, over the limit}}
func.func @bounds_play_no_part(%n: index {mlopt.bound = array<i64: 2>}) {
  // expected-note @+1 {{live at the peak}}
  %a = memref.alloc() : memref<11xi8>
  return
}

// -----

// expected-error @+1 {{'mlopt.bound' of argument 1 must be an array<i64> of length 2}}
func.func @short_bound(%x: f32, %m: memref<?x?xi8> {mlopt.bound = array<i64: 2>}) {
  return
}

// -----

// expected-error @+1 {{'mlopt.bound' of argument 0 must be an array<i64> of length 1}}
func.func @narrow_bound(%n: index {mlopt.bound = array<i32: 2>}) {
  return
}
