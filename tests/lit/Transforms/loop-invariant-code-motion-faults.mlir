// An op that is undefined on some operands leaves a loop only if no run gains a fault.
// RUN: mlopt %s --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: func @loop_may_not_run
// CHECK-NEXT: arith.constant
// CHECK-NEXT: scf.for
func.func @loop_may_not_run(%n: index, %i: index, %x: i32, %t: tensor<4xi32>, %d: tensor<?xi32>, %e: tensor<?xi32>,
                            %m: memref<4xi32>, %bytes: memref<16xi8>, %v: vector<4xi32>, %at: tensor<1x1xindex>,
                            %s: tensor<?xindex>, %u: tensor<?xindex>, %c: i1) {
  %c1 = arith.constant 1 : index
  scf.for %k = %c1 to %n step %c1 {
    %0 = tensor.extract %t[%i] : tensor<4xi32>
    %1 = tensor.extract %d[%c1] : tensor<?xi32>
    %2 = tensor.insert %x into %t[%i] : tensor<4xi32>
    %3 = tensor.extract_slice %t[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %4 = tensor.insert_slice %t into %d[0] [4] [1] : tensor<4xi32> into tensor<?xi32>
    %5 = tensor.gather %t[%at] gather_dims([0]) : (tensor<4xi32>, tensor<1x1xindex>) -> tensor<1x1xi32>
    %6 = tensor.empty(%i) : tensor<?xi32>
    %7 = tensor.cast %d : tensor<?xi32> to tensor<4xi32>
    %8 = tensor.expand_shape %d [[0, 1]] output_shape [%i, 2] : tensor<?xi32> into tensor<?x2xi32>
    %9 = tensor.pad %t low[1] high[0] {
    ^bb0(%j: index):
      %q = arith.divsi %x, %x : i32
      tensor.yield %q : i32
    } : tensor<4xi32> to tensor<5xi32>
    %10 = affine.apply affine_map<()[s0] -> (12 mod s0)>()[%i]
    %11 = affine.min affine_map<()[s0] -> (4, 12 ceildiv s0)>()[%i]
    %12:2 = affine.delinearize_index %n into (%i) : index, index
    affine.if affine_set<()[s0] : (12 floordiv s0 >= 0)>()[%i] {
    }
    %13 = vector.transfer_read %t[%i], %x {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>
    %14 = vector.extract %v[%i] : i32 from vector<4xi32>
    %15 = linalg.copy ins(%d : tensor<?xi32>) outs(%e : tensor<?xi32>) -> tensor<?xi32>
    %16 = arith.addi %d, %e : tensor<?xi32>
    %17 = math.ipowi %x, %x : i32
    %18 = memref.subview %m[%i] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: ?>>
    %19 = memref.view %bytes[%c1][] : memref<16xi8> to memref<4xi32>
    %20 = shape.get_extent %s, %c1 : tensor<?xindex>, index -> index
    %21 = shape.broadcast %s, %u : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
    %22 = linalg.map outs(%t : tensor<4xi32>) (%old: i32) {
      %y = tensor.extract %t[%i] : tensor<4xi32>
      linalg.yield %y : i32
    }
  }
  return
}

// CHECK-LABEL: func @operands_are_safe
// CHECK: scf.for {{.*}} to %arg0
// CHECK-NEXT: }
func.func @operands_are_safe(%n: index, %x: i32, %t: tensor<4xi32>, %d: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      %0 = tensor.extract %t[%c3] : tensor<4xi32>
      %1 = tensor.extract_slice %t[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
      %2 = affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%n, %c3]
      %3 = vector.transfer_read %d[%i], %x : tensor<?xi32>, vector<8xi32>
      %4 = tensor.dim %d, %c0 : tensor<?xi32>
      %5 = tensor.empty(%4) : tensor<?xi32>
      %6 = arith.index_cast %i : index to i32
      %7 = linalg.fill ins(%6 : i32) outs(%5 : tensor<?xi32>) -> tensor<?xi32>
    }
  }
  return
}

// CHECK-LABEL: func @last_trip_overruns
// CHECK: scf.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: tensor.extract_slice
func.func @last_trip_overruns(%n: index, %t: tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    scf.for %j = %i to %n step %c1 {
      scf.for %k = %j to %n step %c1 {
        %0 = tensor.extract_slice %t[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: func @loop_surely_runs
// CHECK-NEXT: tensor.extract %arg0
// CHECK-NEXT: affine.for
// CHECK-NEXT: cf.assert
// CHECK-NEXT: tensor.extract %arg1
func.func @loop_surely_runs(%a: tensor<?xi32>, %b: tensor<?xi32>, %i: index, %fits: i1) {
  affine.for %k = 0 to 2 {
    %0 = tensor.extract %a[%i] : tensor<?xi32>
    cf.assert %fits, "out of bounds"
    %1 = tensor.extract %b[%i] : tensor<?xi32>
  }
  return
}

// CHECK-LABEL: func @only_the_test_of_a_while_surely_runs
// CHECK-NEXT: tensor.extract %arg0
// CHECK: } do {
// CHECK-NEXT: tensor.extract %arg1
func.func @only_the_test_of_a_while_surely_runs(%a: tensor<?xi1>, %b: tensor<?xi1>, %i: index) {
  scf.while : () -> () {
    %0 = tensor.extract %a[%i] : tensor<?xi1>
    scf.condition(%0)
  } do {
    %1 = tensor.extract %b[%i] : tensor<?xi1>
    scf.yield
  }
  return
}

// CHECK-LABEL: func @written_buffer
// CHECK-NEXT: to_buffer %arg0
// CHECK-NEXT: affine.for
// CHECK-NEXT: to_buffer %arg1
func.func @written_buffer(%a: tensor<4xi32>, %b: tensor<4xi32>) {
  affine.for %k = 0 to 2 {
    %read = bufferization.to_buffer %a : tensor<4xi32> to memref<4xi32>
    %written = bufferization.to_buffer %b : tensor<4xi32> to memref<4xi32>
    %x = memref.load %read[%k] : memref<4xi32>
    %view = memref.cast %written : memref<4xi32> to memref<?xi32>
    memref.store %x, %view[%k] : memref<?xi32>
  }
  return
}
