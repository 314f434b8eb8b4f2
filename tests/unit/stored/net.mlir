#conv = loc("site-packages/torch/nn/modules/conv.py":565:0)
func.func @net(%input: memref<64xf32>, %n: index) -> memref<?x2xf32> {
  %a = memref.alloc() : memref<64xf32> loc(callsite(#conv at "net.py":5:0))
  memref.copy %input, %a : memref<64xf32> to memref<64xf32> loc(callsite(#conv at "net.py":5:0))
  %b = memref.alloc() : memref<128xf32> loc("net.py":6:0)
  %c = memref.alloc() : memref<32xf32> loc("net.py":7:0)
  %rows = memref.alloc(%n) : memref<?x2xf32> loc("net.py":8:0)
  %unplaced = memref.alloc() : memref<16xf32>
  func.call @use(%a, %b, %c, %unplaced) : (memref<64xf32>, memref<128xf32>, memref<32xf32>, memref<16xf32>) -> ()
  memref.dealloc %a : memref<64xf32>
  memref.dealloc %b : memref<128xf32>
  memref.dealloc %c : memref<32xf32>
  memref.dealloc %unplaced : memref<16xf32>
  return %rows : memref<?x2xf32>
}
func.func private @use(memref<64xf32>, memref<128xf32>, memref<32xf32>, memref<16xf32>)
