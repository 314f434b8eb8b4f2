// RUN: mlopt %s | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK-LABEL: func @transfers
func.func @transfers(%t: tensor<?x6xi16>, %b: memref<5x6xi16>, %i: index, %p: i16, %m: vector<2x3xi1>) {
  // CHECK-NEXT: vector.transfer_read %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}} : tensor<?x6xi16>, vector<2x3xi16>
  %0 = vector.transfer_read %t[%i, %i], %p : tensor<?x6xi16>, vector<2x3xi16>
  // CHECK-NEXT: vector.transfer_read %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}}, %{{.+}} {in_bounds = [false, true]} : memref<5x6xi16>, vector<2x3xi16>
  %1 = vector.transfer_read %b[%i, %i], %p, %m {in_bounds = [false, true]} : memref<5x6xi16>, vector<2x3xi16>
  // CHECK-NEXT: vector.transfer_write %{{.+}}, %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}} : vector<2x3xi16>, tensor<?x6xi16>
  %2 = vector.transfer_write %0, %t[%i, %i], %m : vector<2x3xi16>, tensor<?x6xi16>
  // CHECK-NEXT: vector.mask %{{.+}} { vector.transfer_write %{{.+}}, %{{.+}}[%{{.+}}, %{{.+}}] : vector<2x3xi16>, memref<5x6xi16> } : vector<2x3xi1>
  vector.mask %m { vector.transfer_write %1, %b[%i, %i] : vector<2x3xi16>, memref<5x6xi16> } : vector<2x3xi1>
  // CHECK-NEXT: vector.mask %{{.+}}, %{{.+}} { vector.transfer_read %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}} : tensor<?x6xi16>, vector<2x3xi16> } : vector<2x3xi1> -> vector<2x3xi16>
  %3 = vector.mask %m, %1 { vector.transfer_read %t[%i, %i], %p : tensor<?x6xi16>, vector<2x3xi16> } : vector<2x3xi1> -> vector<2x3xi16>
  return
}

// CHECK-LABEL: func @memory
func.func @memory(%b: memref<9xf64>, %i: index, %m: vector<3xi1>, %j: vector<3xi32>) {
  // CHECK-NEXT: vector.load %{{.+}}[%{{.+}}] {alignment = 8 : i64, nontemporal = true} : memref<9xf64>, vector<3xf64>
  %0 = vector.load %b[%i] {alignment = 8 : i64, nontemporal = true} : memref<9xf64>, vector<3xf64>
  // CHECK-NEXT: vector.store %{{.+}}, %{{.+}}[%{{.+}}] : memref<9xf64>, vector<3xf64>
  vector.store %0, %b[%i] : memref<9xf64>, vector<3xf64>
  // CHECK-NEXT: vector.maskedload %{{.+}}[%{{.+}}], %{{.+}}, %{{.+}} : memref<9xf64>, vector<3xi1>, vector<3xf64> into vector<3xf64>
  %1 = vector.maskedload %b[%i], %m, %0 : memref<9xf64>, vector<3xi1>, vector<3xf64> into vector<3xf64>
  // CHECK-NEXT: vector.maskedstore %{{.+}}[%{{.+}}], %{{.+}}, %{{.+}} : memref<9xf64>, vector<3xi1>, vector<3xf64>
  vector.maskedstore %b[%i], %m, %0 : memref<9xf64>, vector<3xi1>, vector<3xf64>
  // CHECK-NEXT: vector.expandload %{{.+}}[%{{.+}}], %{{.+}}, %{{.+}} : memref<9xf64>, vector<3xi1>, vector<3xf64> into vector<3xf64>
  %2 = vector.expandload %b[%i], %m, %0 : memref<9xf64>, vector<3xi1>, vector<3xf64> into vector<3xf64>
  // CHECK-NEXT: vector.compressstore %{{.+}}[%{{.+}}], %{{.+}}, %{{.+}} : memref<9xf64>, vector<3xi1>, vector<3xf64>
  vector.compressstore %b[%i], %m, %0 : memref<9xf64>, vector<3xi1>, vector<3xf64>
  // CHECK-NEXT: vector.gather %{{.+}}[%{{.+}}] [%{{.+}}], %{{.+}}, %{{.+}} : memref<9xf64>, vector<3xi32>, vector<3xi1>, vector<3xf64> into vector<3xf64>
  %3 = vector.gather %b[%i] [%j], %m, %0 : memref<9xf64>, vector<3xi32>, vector<3xi1>, vector<3xf64> into vector<3xf64>
  // CHECK-NEXT: vector.scatter %{{.+}}[%{{.+}}] [%{{.+}}], %{{.+}}, %{{.+}} : memref<9xf64>, vector<3xi32>, vector<3xi1>, vector<3xf64>
  vector.scatter %b[%i] [%j], %m, %0 : memref<9xf64>, vector<3xi32>, vector<3xi1>, vector<3xf64>
  // CHECK-NEXT: vector.type_cast %{{.+}} : memref<9xf64> to memref<vector<9xf64>>
  %4 = vector.type_cast %b : memref<9xf64> to memref<vector<9xf64>>
  return
}

// CHECK-LABEL: func @parts
func.func @parts(%v: vector<3x2xi8>, %s: vector<[4]xi8>, %i: index) {
  // CHECK-NEXT: vector.extract %{{.+}}[%{{.+}}, 1] : i8 from vector<3x2xi8>
  %0 = vector.extract %v[%i, 1] : i8 from vector<3x2xi8>
  // CHECK-NEXT: vector.insert %{{.+}}, %{{.+}} [2, %{{.+}}] : i8 into vector<3x2xi8>
  %1 = vector.insert %0, %v [2, %i] : i8 into vector<3x2xi8>
  // CHECK-NEXT: vector.extract_strided_slice %{{.+}} {offsets = [1], sizes = [2], strides = [1]} : vector<3x2xi8> to vector<2x2xi8>
  %2 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<3x2xi8> to vector<2x2xi8>
  // CHECK-NEXT: vector.insert_strided_slice %{{.+}}, %{{.+}} {offsets = [0, 0], strides = [1, 1]} : vector<2x2xi8> into vector<3x2xi8>
  %3 = vector.insert_strided_slice %2, %v {offsets = [0, 0], strides = [1, 1]} : vector<2x2xi8> into vector<3x2xi8>
  // CHECK-NEXT: vector.scalable.extract %{{.+}}[2] : vector<2xi8> from vector<[4]xi8>
  %4 = vector.scalable.extract %s[2] : vector<2xi8> from vector<[4]xi8>
  // CHECK-NEXT: vector.scalable.insert %{{.+}}, %{{.+}}[0] : vector<2xi8> into vector<[4]xi8>
  %5 = vector.scalable.insert %4, %s[0] : vector<2xi8> into vector<[4]xi8>
  // CHECK-NEXT: vector.to_elements %{{.+}} : vector<2xi8>
  %6:2 = vector.to_elements %4 : vector<2xi8>
  // CHECK-NEXT: vector.from_elements %{{.+}}, %{{.+}} : vector<1x2xi8>
  %7 = vector.from_elements %0, %0 : vector<1x2xi8>
  return
}

// CHECK-LABEL: func @reshapes
func.func @reshapes(%v: vector<3x2xi8>) {
  // CHECK-NEXT: vector.broadcast %{{.+}} : vector<3x2xi8> to vector<[2]x3x2xi8>
  %0 = vector.broadcast %v : vector<3x2xi8> to vector<[2]x3x2xi8>
  // CHECK-NEXT: vector.shape_cast %{{.+}} : vector<3x2xi8> to vector<6xi8>
  %1 = vector.shape_cast %v : vector<3x2xi8> to vector<6xi8>
  // CHECK-NEXT: vector.bitcast %{{.+}} : vector<3x2xi8> to vector<3x1xf16>
  %2 = vector.bitcast %v : vector<3x2xi8> to vector<3x1xf16>
  // CHECK-NEXT: vector.transpose %{{.+}}, [1, 0] : vector<3x2xi8> to vector<2x3xi8>
  %3 = vector.transpose %v, [1, 0] : vector<3x2xi8> to vector<2x3xi8>
  // CHECK-NEXT: vector.shuffle %{{.+}}, %{{.+}} [5, -1] : vector<3x2xi8>, vector<3x2xi8>
  %4 = vector.shuffle %v, %v [5, -1] : vector<3x2xi8>, vector<3x2xi8>
  // CHECK-NEXT: vector.interleave %{{.+}}, %{{.+}} : vector<3x2xi8> -> vector<3x4xi8>
  %5 = vector.interleave %v, %v : vector<3x2xi8> -> vector<3x4xi8>
  // CHECK-NEXT: vector.deinterleave %{{.+}} : vector<3x2xi8> -> vector<3x1xi8>
  %6, %7 = vector.deinterleave %v : vector<3x2xi8> -> vector<3x1xi8>
  return
}

// CHECK-LABEL: func @arithmetic
func.func @arithmetic(%v: vector<3xf16>, %w: vector<3x3xf16>, %x: f16) {
  // CHECK-NEXT: vector.fma %{{.+}}, %{{.+}}, %{{.+}} : vector<3xf16>
  %0 = vector.fma %v, %v, %v : vector<3xf16>
  // CHECK-NEXT: vector.outerproduct %{{.+}}, %{{.+}}, %{{.+}} {kind = #vector.kind<mul>} : vector<3xf16>, vector<3xf16>
  %1 = vector.outerproduct %v, %v, %w {kind = #vector.kind<mul>} : vector<3xf16>, vector<3xf16>
  // CHECK-NEXT: vector.outerproduct %{{.+}}, %{{.+}} : vector<3xf16>, f16
  %2 = vector.outerproduct %v, %x : vector<3xf16>, f16
  // CHECK-NEXT: vector.reduction <maximumf>, %{{.+}}, %{{.+}} fastmath<nnan> : vector<3xf16> into f16
  %3 = vector.reduction <maximumf>, %v, %x fastmath<nnan> : vector<3xf16> into f16
  // CHECK-NEXT: vector.multi_reduction <add>, %{{.+}}, %{{.+}} [1] : vector<3x3xf16> to vector<3xf16>
  %4 = vector.multi_reduction <add>, %w, %v [1] : vector<3x3xf16> to vector<3xf16>
  // CHECK-NEXT: vector.scan <mul>, %{{.+}}, %{{.+}} {inclusive = false, reduction_dim = 0 : i64} : vector<3x3xf16>, vector<3xf16>
  %5, %6 = vector.scan <mul>, %w, %v {inclusive = false, reduction_dim = 0 : i64} : vector<3x3xf16>, vector<3xf16>
  return
}

// CHECK-LABEL: func @sources_and_sinks
func.func @sources_and_sinks(%i: index) {
  // CHECK-NEXT: vector.constant_mask [1, 2] : vector<3x[2]xi1>
  %0 = vector.constant_mask [1, 2] : vector<3x[2]xi1>
  // CHECK-NEXT: vector.create_mask %{{.+}} : vector<i1>
  %1 = vector.create_mask %i : vector<i1>
  // CHECK-NEXT: vector.step : vector<[5]xindex>
  %2 = vector.step : vector<[5]xindex>
  // CHECK-NEXT: vector.vscale
  %3 = vector.vscale
  // CHECK-NEXT: vector.print %{{.+}} : index punctuation <comma>
  vector.print %i : index punctuation <comma>
  // CHECK-NEXT: vector.print str "done"
  vector.print str "done"
  // CHECK-NEXT: vector.print punctuation <close>
  vector.print punctuation <close>
  return
}

#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
        iterator_types = ["reduction"]}

// CHECK-LABEL: func @longer_spellings
func.func @longer_spellings(%v: vector<5xi32>, %x: i32) {
  // CHECK-NEXT: iterator_types = ["reduction"], kind = #vector.kind<add>} %arg0, %arg0, %arg1 : vector<5xi32>, vector<5xi32> into i32
  %0 = vector.contract #dot %v, %v, %x : vector<5xi32>, vector<5xi32>, i32 into i32
  // CHECK-NEXT: vector.reduction <xor>, %arg0
  %1 = vector.reduction #vector.kind<xor>, %v : vector<5xi32> into i32
  return
}
