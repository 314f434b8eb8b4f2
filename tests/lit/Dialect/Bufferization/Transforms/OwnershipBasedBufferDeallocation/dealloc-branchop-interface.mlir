// RUN: mlopt %s --buffer-deallocation-pipeline --run=main | FileCheck %s
// RUN: mlopt %s --buffer-deallocation --run=main | FileCheck %s
// RUN: mlopt %s --buffer-deallocation-pipeline | FileCheck %s --check-prefix=IR

// The interpreter reports any leak, double free or use after free.
// CHECK: 81
// IR: cf.switch
// IR: memref.dealloc
func.func @main() {
  %three = arith.constant 3 : i32
  %first = memref.alloc() : memref<i32>
  memref.store %three, %first[] : memref<i32>
  cf.br ^head(%first : memref<i32>)
^head(%current: memref<i32>):
  %v = memref.load %current[] : memref<i32>
  %tripled = arith.muli %v, %three : i32
  %next = memref.alloc() : memref<i32>
  memref.store %tripled, %next[] : memref<i32>
  cf.switch %v : i32, [default: ^head(%next : memref<i32>), 81: ^exit]
^exit:
  %last = memref.load %current[] : memref<i32>
  vector.print %last : i32
  return
}
