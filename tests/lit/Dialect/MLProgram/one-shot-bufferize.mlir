// RUN: mlopt %s --bufferize-pipeline --verify-semantics | FileCheck %s

// CHECK-DAG: memref.global "private" @cache : memref<4xi32> = dense<7>
// CHECK-DAG: memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, 3, 4]>
// CHECK-DAG: memref.global "private" @unused : memref<i64> = uninitialized
ml_program.global private mutable @cache(dense<7> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private @table(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @unused : tensor<i64>

// CHECK-LABEL: @update
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         return
func.func @update(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%c1] : tensor<4xi32>
  ml_program.global_store @cache = %new : tensor<4xi32>
  %read = tensor.extract %new[%c1] : tensor<4xi32>
  return %read : i32
}

// CHECK-LABEL: @read_after_store
// CHECK:         %[[SAVED:.*]] = memref.alloc()
// CHECK:         memref.copy %{{.*}}, %[[SAVED]]
// CHECK:         memref.load %[[SAVED]]
func.func @read_after_store(%i: i1) -> i32 {
  %at = arith.index_castui %i : i1 to index
  %old = ml_program.global_load @cache : tensor<4xi32>
  %table = ml_program.global_load_const @table : tensor<4xi32>
  ml_program.global_store @cache = %table : tensor<4xi32>
  %read = tensor.extract %old[%at] : tensor<4xi32>
  return %read : i32
}

// CHECK-LABEL: @never_stored
// CHECK:         %[[COPY:.*]] = memref.alloc()
// CHECK:         memref.store %arg0, %[[COPY]]
func.func @never_stored(%x: i32) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%c1] : tensor<4xi32>
  return %new : tensor<4xi32>
}

// CHECK-LABEL: @either_global
// CHECK:         scf.if %arg0 -> (memref<4xi32>
func.func @either_global(%c: i1) -> i32 {
  %c1 = arith.constant 1 : index
  %either = scf.if %c -> tensor<4xi32> {
    %table = ml_program.global_load_const @table : tensor<4xi32>
    scf.yield %table : tensor<4xi32>
  } else {
    %cache = ml_program.global_load @cache : tensor<4xi32>
    vector.print %c : i1
    scf.yield %cache : tensor<4xi32>
  }
  %read = tensor.extract %either[%c1] : tensor<4xi32>
  return %read : i32
}
