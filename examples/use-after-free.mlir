// A fault for `mlopt --run` to find.

func.func @main() -> f32 {
  %buffer = memref.alloc() : memref<f32>
  %one = arith.constant 1.0 : f32
  memref.store %one, %buffer[] : memref<f32>
  memref.dealloc %buffer : memref<f32>
  %x = memref.load %buffer[] : memref<f32>
  return %x : f32
}
