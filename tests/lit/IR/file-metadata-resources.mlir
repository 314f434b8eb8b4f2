// RUN: mlopt %s --allow-unregistered-dialect | FileCheck %s
// RUN: mlopt %s --allow-unregistered-dialect --mlir-elide-resource-strings-if-larger=8 | FileCheck %s --check-prefix=SHORT
// RUN: mlopt %s --allow-unregistered-dialect --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=FEW
// RUN: mlopt %s --allow-unregistered-dialect --mlir-print-elementsattrs-with-hex-if-larger=2 | FileCheck %s --check-prefix=HEX

// CHECK: a = dense_resource<bias> : tensor<2xi8>, b = dense_resource<absent> : tensor<2xi8>
// FEW: c = dense_resource<__elided__> : tensor<3xi8>, d = dense<5> : tensor<3xi8>, e = dense<[1, 2]>
// HEX: c = dense<"0x010203"> : tensor<3xi8>, d = dense<5> : tensor<3xi8>, e = dense<[1, 2]>
"t.weights"() {
  a = dense_resource<bias> : tensor<2xi8>, b = dense_resource<absent> : tensor<2xi8>,
  c = dense<[1, 2, 3]> : tensor<3xi8>, d = dense<5> : tensor<3xi8>, e = dense<[1, 2]> : tensor<2xi8>
} : () -> ()

// CHECK:      dialect_resources: {
// CHECK-NEXT:   builtin: {
// CHECK-NEXT:     bias: "0x01000000AB12"
// CHECK-NEXT:   }
// CHECK-NEXT: },
// CHECK-NEXT: external_resources: {
// CHECK-NEXT:   exporter: {
// CHECK-NEXT:     traced: true
// SHORT-NOT: dialect_resources
// SHORT: traced: true
{-#
  dialect_resources: { builtin: { unused: "0x0100000000", bias: "0x01000000ab12" } },
  external_resources: { exporter: { traced: true } }
#-}
