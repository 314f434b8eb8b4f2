// RUN: mlopt %s --run --max-steps=1000 --split-input-file --verify-diagnostics

func.func @main() -> i32 {
  %c4 = arith.constant 4 : index
  // expected-note @below {{allocated here}}
  %m = memref.alloc() : memref<4xi32>
  // expected-error @below {{out of bounds: index [4] of 4}}
  %x = memref.load %m[%c4] : memref<4xi32>
  return %x : i32
}

// -----

// The index lies inside the allocation, but not inside the view.
func.func @main() {
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<8xindex>
  %v = memref.subview %m[0] [2] [1] : memref<8xindex> to memref<2xindex, strided<[1]>>
  // expected-error @below {{out of bounds: index [2] of 2}}
  memref.store %c2, %v[%c2] : memref<2xindex, strided<[1]>>
  return
}

// -----

func.func @main() {
  %c3 = arith.constant 3 : index
  %t = arith.constant dense<1> : tensor<4xi32>
  // expected-error @below {{out of bounds: slice [3][2][1] of 4}}
  %s = tensor.extract_slice %t[%c3] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %pad = arith.constant 0 : i32
  %t = arith.constant dense<1> : tensor<4xi32>
  // expected-error @below {{out of bounds: index [4] of 4}}
  %v = vector.transfer_read %t[%c2], %pad {in_bounds = [true]} : tensor<4xi32>, vector<3xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xindex>
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [2] : memref<4xindex> to memref<3xindex, strided<[2]>>
  // expected-error @below {{leaves its allocation of 4 elements}}
  memref.store %c0, %v[%c0] : memref<3xindex, strided<[2]>>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c2) : tensor<?xf32>
  %b = tensor.empty(%c3) : tensor<?xf32>
  // expected-error @below {{loop d0 has size 2 in operand 0 and 3 in operand 1}}
  %r = linalg.copy ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

// NumPy would broadcast these.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c1) : tensor<?xf32>
  %b = tensor.empty(%c3) : tensor<?xf32>
  // expected-error @below {{sizes of the operands disagree: 1 and 3}}
  %r = arith.addf %a, %b : tensor<?xf32>
  return
}

// -----

func.func @main() {
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c3) : tensor<?xf32>
  // expected-error @below {{run-time sizes 3 disagree with the type 'tensor<4xf32>'}}
  %r = tensor.cast %a : tensor<?xf32> to tensor<4xf32>
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<4xf32>
  %v = memref.subview %m[%c1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
  // expected-error @below {{run-time strides [1] and offset 1 disagree with the type 'memref<2xf32>'}}
  %r = memref.cast %v : memref<2xf32, strided<[1], offset: ?>> to memref<2xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<4xf32>
  %a = memref.subview %m[0] [3] [1] : memref<4xf32> to memref<3xf32, strided<[1]>>
  %b = memref.subview %m[1] [3] [1] : memref<4xf32> to memref<3xf32, strided<[1], offset: 1>>
  // expected-error @below {{the source and the target of the copy overlap}}
  memref.copy %a, %b : memref<3xf32, strided<[1]>> to memref<3xf32, strided<[1], offset: 1>>
  return
}

// -----

func.func @peek(%m: memref<f32>) {
  // expected-error @below {{use after free}}
  %x = memref.load %m[] : memref<f32>
  return
}
func.func @main() {
  // expected-note @below {{allocated here}}
  %m = memref.alloc() : memref<f32>
  // expected-note @below {{freed here}}
  memref.dealloc %m : memref<f32>
  // expected-note @below {{called from here}}
  call @peek(%m) : (memref<f32>) -> ()
  return
}

// -----

func.func @local() -> memref<f32> {
  %m = memref.alloca() : memref<f32>
  // expected-note @below {{its scope ended here}}
  return %m : memref<f32>
}
func.func @main() {
  %m = call @local() : () -> memref<f32>
  // expected-error @below {{use after free}}
  %x = memref.load %m[] : memref<f32>
  return
}

// -----

func.func @main() {
  %true = arith.constant true
  %m = memref.alloc() : memref<f32>
  // expected-note @below {{freed here}}
  bufferization.dealloc (%m, %m : memref<f32>, memref<f32>) if (%true, %true)
  // expected-error @below {{double free}}
  memref.dealloc %m : memref<f32>
  return
}

// -----

func.func @main() {
  %m = memref.alloca() : memref<f32>
  // expected-error @below {{invalid free: the buffer is on the stack}}
  memref.dealloc %m : memref<f32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<4xf32>
  %v = memref.subview %m[2] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  // expected-error @below {{invalid free: the buffer is a view into the middle}}
  memref.dealloc %v : memref<2xf32, strided<[1], offset: 2>>
  return
}

// -----

// expected-note @below {{defined here}}
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
func.func @main() {
  %zero = arith.constant 0 : i32
  %m = memref.get_global @table : memref<2xi32>
  // expected-error @below {{write to a constant}}
  linalg.fill ins(%zero : i32) outs(%m : memref<2xi32>)
  return
}

// -----

// Copying and computing are fine, and so is the element that was written.
func.func @main() -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  // expected-note @below {{it comes from this 'memref.alloc'}}
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  memref.store %one, %a[%c0] : memref<2xi32>
  linalg.add ins(%a, %a : memref<2xi32>, memref<2xi32>) outs(%b : memref<2xi32>)
  // expected-error @below {{uninitialised data reaches result 0 at element [1]}}
  return %b : memref<2xi32>
}

// -----

func.func @main() {
  %t = tensor.empty() : tensor<i1>
  %c = tensor.extract %t[] : tensor<i1>
  // expected-error @below {{uninitialised data reaches a branch}}
  scf.if %c {
  }
  return
}

// -----

// One undefined element spoils the whole of a long sum.
func.func @main() {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1.0> : tensor<40xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %hole = tensor.empty() : tensor<1xf32>
  %t = tensor.insert_slice %hole into %ones[7] [1] [1] : tensor<1xf32> into tensor<40xf32>
  %r = linalg.dot ins(%t, %ones : tensor<40xf32>, tensor<40xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %x = tensor.extract %r[] : tensor<f32>
  // expected-error @below {{uninitialised data reaches a print}}
  vector.print %x : f32
  return
}

// -----

func.func @main() -> i8 {
  %big = arith.constant 100 : i8
  // expected-note @below {{it comes from this 'arith.addi'}}
  %sum = arith.addi %big, %big overflow<nsw> : i8
  // expected-error @below {{poison reaches result 0}}
  return %sum : i8
}

// -----

func.func @main() {
  %zero = arith.constant 0 : i8
  // expected-error @below {{division by zero}}
  %q = arith.remui %zero, %zero : i8
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<3xindex>
  // expected-note @below {{the parallel loop}}
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    // expected-error @below {{race: this read in iteration [1] touches the same element as the write in iteration [0]}}
    %x = memref.load %m[%i] : memref<3xindex>
    %next = arith.addi %i, %c1 : index
    // expected-note @below {{the other write}}
    memref.store %i, %m[%next] : memref<3xindex>
  }
  return
}

// -----

func.func @main() {
  %t = arith.constant dense<0> : tensor<3xi32>
  %part = arith.constant dense<1> : tensor<2xi32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<3xi32> {
    scf.forall.in_parallel {
      // expected-error @below {{race: this write in iteration [1]}}
      tensor.parallel_insert_slice %part into %o[%i] [2] [1] : tensor<2xi32> into tensor<3xi32>
    }
  }
  return
}

// -----

func.func @main() -> memref<2xf32> {
  %zero = arith.constant 0.0 : f32
  %freed = memref.alloc() : memref<2xf32>
  %returned = memref.alloc() : memref<2xf32>
  // expected-error @below {{leak: this buffer of 12 bytes is never freed}}
  %lost = memref.alloc() : memref<3xf32>
  linalg.fill ins(%zero : f32) outs(%returned : memref<2xf32>)
  memref.dealloc %freed : memref<2xf32>
  return %returned : memref<2xf32>
}

// -----

// No leak: this module frees nothing.
func.func @main() {
  %m = memref.alloc() : memref<2xf32>
  return
}

// -----

func.func @main() {
  %false = arith.constant false
  // expected-error @below {{assertion failed: too late}}
  cf.assert %false, "too late"
  return
}

// -----

func.func @main() {
  cf.br ^again
^again:
  // expected-error @below {{still running after 1000 steps}}
  cf.br ^again
}

// -----

func.func private @elsewhere()
func.func @main() {
  // expected-error @below {{cannot call the external function @elsewhere}}
  call @elsewhere() : () -> ()
  return
}

// -----

// The splat itself takes no memory.
func.func @main() {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<1> : tensor<1000000000000xi32>
  %x = tensor.extract %t[%c0] : tensor<1000000000000xi32>
  // expected-error @below {{cannot hold 1000000000000 elements}}
  %u = arith.addi %t, %t : tensor<1000000000000xi32>
  return
}

// -----

func.func @main() {
  %mask = vector.constant_mask [2] : vector<2xi1>
  %v = arith.constant dense<1> : vector<2xi32>
  %m = memref.alloca() : memref<i32>
  // expected-error @below {{out of bounds: a vector of 2 in a buffer of rank 0}}
  vector.maskedstore %m[], %mask, %v : memref<i32>, vector<2xi1>, vector<2xi32>
  return
}
