// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @f(%x: i8) {
  // expected-error @+1 {{'index.casts' op operand type 'i8' and result type 'i32' are cast incompatible}}
  %0 = index.casts %x : i8 to i32
  return
}

// -----

func.func @f(%x: index) {
  // expected-error @+1 {{'index.castu' op result #0 must be integer or index, but got 'f32'}}
  %0 = index.castu %x : index to f32
  return
}
