// RUN: mlopt %s --mlir-print-op-generic | mlopt | FileCheck %s
// RUN: mlopt %s --run | FileCheck %s --check-prefix=VALUE
// RUN: mlopt %s --bufferize-pipeline --plan-memory --verify-semantics --run | FileCheck %s --check-prefix=VALUE

func.func @main() -> (tensor<3x2xi32>, tensor<4xi32>, tensor<i32>, tensor<5xi32>, tensor<2xi32>, tensor<2xi32>, tensor<1x3x1xf32>) {
  // CHECK: tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%{{.*}} : tensor<3x2xi32>, tensor<3x1xi64>) outs(%{{.*}} : tensor<3x2xi32>) {
  // CHECK: } -> tensor<3x2xi32>
  // VALUE{LITERAL}: [[97, 96], [100, 100], [94, 92]]
  %rows = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %at = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xi64>
  %table = arith.constant dense<100> : tensor<3x2xi32>
  %scattered = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%rows, %at : tensor<3x2xi32>, tensor<3x1xi64>) outs(%table : tensor<3x2xi32>) {
  ^bb0(%new: i32, %old: i32):
    %less = arith.subi %old, %new : i32
    tm_tensor.yield %less : i32
  } -> tensor<3x2xi32>

  // CHECK: tm_tensor.scan dimension(0) inclusive(false) ins(%{{.*}} : tensor<4xi32>) outs(%{{.*}} : tensor<4xi32>, tensor<i32>) {
  // VALUE-NEXT: [10, 11, 13, 16]
  // VALUE-NEXT: 16
  %steps = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %start = arith.constant dense<10> : tensor<i32>
  %blank = tensor.empty() : tensor<4xi32>
  %totals:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%steps : tensor<4xi32>) outs(%blank, %start : tensor<4xi32>, tensor<i32>) {
  ^bb0(%total: i32, %step: i32):
    %sum = arith.addi %total, %step : i32
    tm_tensor.yield %sum : i32
  } -> tensor<4xi32>, tensor<i32>

  // Equal keys keep their order.
  // CHECK: tm_tensor.sort dimension(0) outs(%{{.*}} : tensor<5xi32>, tensor<5xi32>) {
  // VALUE-NEXT: [1, 4, 0, 2, 3]
  %keys = arith.constant dense<[5, 9, 5, 1, 9]> : tensor<5xi32>
  %places = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi32>
  %sorted:2 = tm_tensor.sort dimension(0) outs(%keys, %places : tensor<5xi32>, tensor<5xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %ordered = arith.cmpi sge, %a, %b : i32
    tm_tensor.yield %ordered : i1
  } -> tensor<5xi32>, tensor<5xi32>

  // CHECK: tm_tensor.topk dimension(0) ins(%{{.*}} : tensor<5xi32>) outs(%{{.*}} : tensor<2xi32>, tensor<2xi32>) {
  // VALUE-NEXT: [1, 5]
  // VALUE-NEXT: [3, 0]
  %worst = arith.constant dense<99> : tensor<2xi32>
  %least:2 = tm_tensor.topk dimension(0) ins(%keys : tensor<5xi32>) outs(%worst, %worst : tensor<2xi32>, tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %wins = arith.cmpi slt, %a, %b : i32
    tm_tensor.yield %wins : i1
  } -> tensor<2xi32>, tensor<2xi32>

  // Equal scores average the values that a query sees: both, the second, and none.
  // CHECK: tm_tensor.attention ins(%{{.*}}, tensor<1x3x2xi1>) outs(%{{.*}} : tensor<1x3x1xf32>) -> tensor<1x3x1xf32>
  // VALUE-NEXT{LITERAL}: [[[4], [6], [0]]]
  %query = arith.constant dense<1.0> : tensor<1x3x4xf32>
  %key = arith.constant dense<0.5> : tensor<1x2x4xf32>
  %value = arith.constant dense<[[[2.0], [6.0]]]> : tensor<1x2x1xf32>
  %mask = arith.constant dense<[[[true, true], [false, true], [false, false]]]> : tensor<1x3x2xi1>
  %out = tensor.empty() : tensor<1x3x1xf32>
  %attended = tm_tensor.attention ins(%query, %key, %value, %mask : tensor<1x3x4xf32>, tensor<1x2x4xf32>, tensor<1x2x1xf32>, tensor<1x3x2xi1>)
      outs(%out : tensor<1x3x1xf32>) -> tensor<1x3x1xf32>

  return %scattered, %totals#0, %totals#1, %sorted#1, %least#0, %least#1, %attended
      : tensor<3x2xi32>, tensor<4xi32>, tensor<i32>, tensor<5xi32>, tensor<2xi32>, tensor<2xi32>, tensor<1x3x1xf32>
}

// These two are for --verify-semantics.
func.func @dynamic(%q: tensor<?x?x4xf32>, %k: tensor<?x?x4xf32>, %mask: tensor<?x?x?xf32>) -> tensor<?x?x4xf32> {
  %r = tm_tensor.attention ins(%q, %k, %k, %mask : tensor<?x?x4xf32>, tensor<?x?x4xf32>, tensor<?x?x4xf32>, tensor<?x?x?xf32>)
      outs(%q : tensor<?x?x4xf32>) -> tensor<?x?x4xf32>
  return %r : tensor<?x?x4xf32>
}
func.func @one_half_query(%q: tensor<1x1x4xf16>, %k: tensor<1x1x4xf16>, %v: tensor<1x1x4xf16>) -> tensor<1x1x4xf16> {
  %r = tm_tensor.attention ins(%q, %k, %v : tensor<1x1x4xf16>, tensor<1x1x4xf16>, tensor<1x1x4xf16>)
      outs(%q : tensor<1x1x4xf16>) -> tensor<1x1x4xf16>
  return %r : tensor<1x1x4xf16>
}
