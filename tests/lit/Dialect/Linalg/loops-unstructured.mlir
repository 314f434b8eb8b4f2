// The linalg ops that are no single loop nest.
// RUN: mlopt %s --convert-linalg-to-loops --verify-semantics -o %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// RUN: mlopt %s --canonicalize --cse --loop-invariant-code-motion --run | FileCheck %s --check-prefix=VALUES
// RUN: mlopt %s --convert-linalg-to-loops --run | FileCheck %s --check-prefix=VALUES

// GONE-NOT: linalg.

// CHECK-LABEL: func @softmax_in_place
// CHECK-NOT:     alloc
// CHECK:         arith.maximumf
func.func @softmax_in_place(%m: memref<?x3xf32>) {
  linalg.softmax dimension(0) ins(%m : memref<?x3xf32>) outs(%m : memref<?x3xf32>)
  return
}

// CHECK-LABEL: func @softmax_of_halves
// CHECK:         arith.addf {{.*}} : f32
func.func @softmax_of_halves(%in: memref<2x3x2xf16>, %out: memref<2x3x2xf16>) {
  linalg.softmax dimension(1) ins(%in : memref<2x3x2xf16>) outs(%out : memref<2x3x2xf16>)
  return
}

// CHECK-LABEL: func @permuted_tiles
func.func @permuted_tiles(%in: memref<5x6xf32>, %tiles: memref<2x3x3x2xf32>, %out: memref<5x6xf32>, %pad: f32) {
  linalg.pack %in padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
    into %tiles : memref<5x6xf32> -> memref<2x3x3x2xf32>
  linalg.unpack %tiles outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
    into %out : memref<2x3x3x2xf32> -> memref<5x6xf32>
  return
}

memref.global "private" @scores : memref<2x3xf32> = dense<[[900.0, 1.0, 0.0], [900.0, 1.0, -900.0]]>
memref.global "private" constant @numbers : memref<3xi32> = dense<[1, 2, 3]>

// VALUES:      ( 0.5, 0.5, 1 )
// VALUES-NEXT: ( 3, -1 )
// VALUES-NEXT: ( 1, 2, 3 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %scores = memref.get_global @scores : memref<2x3xf32>
  %rows = memref.cast %scores : memref<2x3xf32> to memref<?x3xf32>
  call @softmax_in_place(%rows) : (memref<?x3xf32>) -> ()
  %row = vector.load %scores[%c0, %c0] : memref<2x3xf32>, vector<3xf32>
  vector.print %row : vector<3xf32>

  %pad = arith.constant -1 : i32
  %flat = memref.get_global @numbers : memref<3xi32>
  %tiles = memref.alloca() : memref<2x2xi32>
  %back = memref.alloca() : memref<3xi32>
  linalg.pack %flat padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2] into %tiles : memref<3xi32> -> memref<2x2xi32>
  linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %back : memref<2x2xi32> -> memref<3xi32>
  %last = vector.load %tiles[%c1, %c0] : memref<2x2xi32>, vector<2xi32>
  vector.print %last : vector<2xi32>
  %all = vector.load %back[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %all : vector<3xi32>
  return
}

// CHECK-LABEL: func @copy_without_rank
// CHECK:         memref.copy
func.func @copy_without_rank(%a: memref<4xf32>, %b: memref<4xf32>) {
  %source = memref.cast %a : memref<4xf32> to memref<*xf32>
  %target = memref.cast %b : memref<4xf32> to memref<*xf32>
  linalg.copy ins(%source : memref<*xf32>) outs(%target : memref<*xf32>)
  return
}
