// RUN: mlopt %s | FileCheck %s
// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s

// CHECK-LABEL: func @shapes
func.func @shapes(%t: tensor<?x7xi8>, %s: !shape.shape, %i: index) {
  // CHECK-NEXT: shape.const_shape [5, 7] : tensor<2xindex>
  %0 = shape.const_shape [5, 7] : tensor<2xindex>
  // CHECK-NEXT: shape.const_size 9
  %1 = shape.const_size 9
  // CHECK-NEXT: shape.shape_of %{{.+}} : tensor<?x7xi8> -> tensor<?xindex>
  %2 = shape.shape_of %t : tensor<?x7xi8> -> tensor<?xindex>
  // CHECK-NEXT: shape.broadcast %{{.+}}, %{{.+}} {error = "no"} : tensor<2xindex>, !shape.shape -> !shape.shape
  %3 = shape.broadcast %0, %s {error = "no"} : tensor<2xindex>, !shape.shape -> !shape.shape
  // CHECK-NEXT: shape.any %{{.+}}, %{{.+}} : tensor<2xindex>, tensor<?xindex> -> tensor<?xindex>
  %4 = shape.any %0, %2 : tensor<2xindex>, tensor<?xindex> -> tensor<?xindex>
  // CHECK-NEXT: shape.rank %{{.+}} : !shape.shape -> !shape.size
  %5 = shape.rank %s : !shape.shape -> !shape.size
  // CHECK-NEXT: shape.num_elements %{{.+}} : tensor<?xindex> -> index
  %6 = shape.num_elements %2 : tensor<?xindex> -> index
  // CHECK-NEXT: shape.get_extent %{{.+}}, %{{.+}} : tensor<?xindex>, index -> index
  %7 = shape.get_extent %2, %i : tensor<?xindex>, index -> index
  // CHECK-NEXT: shape.dim %{{.+}}, %{{.+}} : tensor<?x7xi8>, !shape.size -> !shape.size
  %8 = shape.dim %t, %1 : tensor<?x7xi8>, !shape.size -> !shape.size
  // CHECK-NEXT: shape.to_extent_tensor %{{.+}} : !shape.shape -> tensor<3xindex>
  %9 = shape.to_extent_tensor %s : !shape.shape -> tensor<3xindex>
  // CHECK-NEXT: shape.from_extent_tensor %{{.+}} : tensor<2xindex>
  %10 = shape.from_extent_tensor %0 : tensor<2xindex>
  return
}

// CHECK-LABEL: func @constraints
func.func @constraints(%s: !shape.shape, %e: tensor<?xindex>) {
  // CHECK-NEXT: shape.shape_eq %{{.+}}, %{{.+}} : !shape.shape, tensor<?xindex>
  %0 = shape.shape_eq %s, %e : !shape.shape, tensor<?xindex>
  // CHECK-NEXT: shape.is_broadcastable %{{.+}}, %{{.+}} : !shape.shape, tensor<?xindex>
  %1 = shape.is_broadcastable %s, %e : !shape.shape, tensor<?xindex>
  // CHECK-NEXT: shape.cstr_eq %{{.+}}, %{{.+}} : !shape.shape, tensor<?xindex>
  %2 = shape.cstr_eq %s, %e : !shape.shape, tensor<?xindex>
  // CHECK-NEXT: shape.cstr_broadcastable %{{.+}}, %{{.+}} : !shape.shape, tensor<?xindex>
  %3 = shape.cstr_broadcastable %s, %e : !shape.shape, tensor<?xindex>
  // CHECK-NEXT: shape.cstr_require %{{.+}}, "must agree"
  %4 = shape.cstr_require %0, "must agree"
  // CHECK-NEXT: shape.const_witness false
  %5 = shape.const_witness false
  // CHECK-NEXT: shape.assuming_all %{{.+}}, %{{.+}}, %{{.+}}
  %6 = shape.assuming_all %2, %3, %4
  // CHECK-NEXT: shape.assuming %{{.+}} -> (i1) {
  %7 = shape.assuming %6 -> (i1) {
    // CHECK-NEXT: shape.assuming_yield %{{.+}} : i1
    shape.assuming_yield %1 : i1
  }
  return
}
