// RUN: mlopt %s --plan-memory=arena-argument 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=HEAP < %t
// RUN: mlopt %s --plan-memory=arena-argument --verify-semantics 2>&1 | FileCheck %s --check-prefix=RUNS
// RUN: mlopt %s --plan-memory=limit=192 -o %t
// RUN: not mlopt %s --plan-memory=limit=127 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: not mlopt %s --plan-memory=alignment=48 2>&1 | FileCheck %s --check-prefix=ALIGNMENT

// ALIGNMENT: error: {{.*}}alignment{{.*}}power of two
// RUNS-NOT: after the passes

// CHECK-LABEL: func.func private @leaf(
// CHECK-SAME:    %[[ARENA:[a-z0-9]*]]: memref<128xi8> {llvm.align = 64 : i64})
// CHECK-NOT:     memref.alloc
// CHECK:         memref.view %[[ARENA]]
// CHECK-NOT:     memref.dealloc
// LIMIT: :17:1: error: the arena of @leaf needs 128 bytes, over the limit of 127; 128 bytes are live at the peak
func.func private @leaf(%io: memref<16xi32>) {
  // LIMIT: :19:8: note: live at the peak: 64 bytes of 'memref<16xi32>', from net.py:12:3
  %a = memref.alloc() : memref<16xi32> loc("net.py":12:3)
  // LIMIT: :21:8: note: live at the peak: 64 bytes of 'memref<16xi32>'
  %b = memref.alloc() : memref<16xi32>
  memref.copy %io, %a : memref<16xi32> to memref<16xi32>
  memref.copy %a, %b : memref<16xi32> to memref<16xi32>
  memref.copy %b, %io : memref<16xi32> to memref<16xi32>
  memref.dealloc %a : memref<16xi32>
  memref.dealloc %b : memref<16xi32>
  return
}

// The callee's arena is a temporary of the caller, and both calls share it.
// CHECK-LABEL: func.func @caller(
// CHECK-SAME:    %[[ARENA:[a-z0-9]*]]: memref<192xi8> {llvm.align = 64 : i64})
// CHECK:         %[[FIRST:.*]] = memref.view %[[ARENA]][%[[AT:[a-z0-9]*]]][] : memref<192xi8> to memref<128xi8>
// CHECK-NEXT:    call @leaf(%{{.*}}, %[[FIRST]])
// CHECK-NEXT:    memref.view %[[ARENA]][%[[AT]]][]
func.func @caller(%x: i32) -> i32 {
  %last = arith.constant 15 : index
  %data = memref.alloc() : memref<16xi32>
  linalg.fill ins(%x : i32) outs(%data : memref<16xi32>)
  call @leaf(%data) : (memref<16xi32>) -> ()
  call @leaf(%data) : (memref<16xi32>) -> ()
  %y = memref.load %data[%last] : memref<16xi32>
  memref.dealloc %data : memref<16xi32>
  return %y : i32
}

// CHECK-LABEL: func.func @recursive(%arg0: i1) {
// CHECK:         memref.alloc() {{.*}} memref<4xi8>
// HEAP-DAG: :50:1: warning: @recursive allocates its own arena, since it is recursive or its address is taken
func.func @recursive(%again: i1) {
  %flag = memref.alloc() : memref<i32>
  memref.dealloc %flag : memref<i32>
  scf.if %again {
    func.call @recursive(%again) : (i1) -> ()
  }
  return
}

func.func @returns() -> memref<4xi32> {
  // HEAP-DAG: :61:13: warning: this buffer stays on the heap, since it is returned
  %result = memref.alloc() : memref<4xi32>
  return %result : memref<4xi32>
}
