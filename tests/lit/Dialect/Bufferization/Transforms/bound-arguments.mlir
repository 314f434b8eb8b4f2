// RUN: mlopt %s --bound-arguments=shapes=8x4 --bufferize-pipeline --plan-memory=limit=256 --verify-semantics | FileCheck %s
// RUN: not mlopt %s --bound-arguments=shapes=8x4,- --bufferize-pipeline --plan-memory=limit=255 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: not mlopt %s --bound-arguments=shapes=8x4 --fit-memory=limit=255 2>&1 | FileCheck %s --check-prefix=FIT
// RUN: not mlopt %s --bound-arguments=shapes=8x5 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not mlopt %s --bound-arguments=shapes=8 2>&1 | FileCheck %s --check-prefix=RANK
// RUN: not mlopt %s --bound-arguments=shapes=8x4,2,2 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not mlopt %s --bound-arguments=shapes=8,x4 2>&1 | FileCheck %s --check-prefix=TEXT

// SIZE:  error: the bound 8x5 contradicts the type 'tensor<?x4xf32>' of argument 0: dimension 1 is 4
// RANK:  error: the bound 8 contradicts the type 'tensor<?x4xf32>' of argument 0, which has rank 2
// COUNT: error: @rows has 2 arguments, 1 of them with dimensions, but 'shapes' lists 3
// TEXT:  error: option 'shapes' of 'bound-arguments' must be shapes such as 4x512
// LIMIT: error: the arena of @rows needs 256 bytes at the bounds, over the limit of 255
// FIT:   error: @rows does not fit in 255 bytes: the least footprint found is 256 bytes

// CHECK:      func.func @rows(%[[T:.*]]: memref<?x4xf32> {mlopt.bound = array<i64: 8, 4>},
// CHECK:        %[[N:.*]] = memref.dim %[[T]], %c0
// CHECK-NEXT:   %[[FITS:.*]] = arith.cmpi sle, %[[N]], %c8
// CHECK-NEXT:   cf.assert %[[FITS]], "dimension 0 of argument 0 is over its bound of 8"
// CHECK-NOT:    cf.assert
// CHECK:        memref.alloc() {alignment = 64 : i64} : memref<256xi8>
// CHECK:        memref.view {{.*}} : memref<256xi8> to memref<?x4xf32>
func.func @rows(%t: tensor<?x4xf32>, %i: index) -> f32 {
  %twice = tensor.concat dim(0) %t, %t : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %x = tensor.extract %twice[%i, %i] : tensor<?x4xf32>
  return %x : f32
}
