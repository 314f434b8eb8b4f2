// RUN: rm -rf %t && mkdir %t && mlopt %s --emit-c=%t/net.c && cat %t/net.h %t/net.c | FileCheck %s

// CHECK: /* Code 1: the scale is zero */
// CHECK: #define NET_LAYERS_ARENA_BYTES 256
// CHECK-NEXT: #define NET_LAYERS_ARENA_ALIGNMENT 64
// CHECK: /* input0: 8x8xf32 */
// CHECK-NEXT: #define NET_LAYERS_INPUT0_TYPE float
// CHECK-NEXT: #define NET_LAYERS_INPUT0_RANK 2
// CHECK-NEXT: #define NET_LAYERS_INPUT0_SHAPE {8, 8}
// CHECK-NEXT: #define NET_LAYERS_INPUT0_COUNT 64
// CHECK: int net_layers(const float *input0, const float *input1, float *output0, void *arena);
// CHECK: /* input0: 4xi1, holds result 0 afterwards */
// CHECK: int net_step(uint8_t *input0, int32_t input1, int32_t *output1, void *arena);
// CHECK: /* output0: ?x2xf32, of the sizes [input0dim1, 2] */
// CHECK: size_t net_turn_arena_bytes(int64_t input0dim1);
// CHECK-NEXT: int net_turn(const float *input0, float *output0, int64_t input0dim1, void *arena);

// CHECK: static const i1 weight_constant_4xi1[4] ALIGNED(64) = {
// CHECK-NEXT: 1, 0, 0, 1

// Both loops of the fill are one.
// CHECK: KERNEL void linalg_fill(f32 *RESTRICT out0) {
// CHECK-NEXT: for (intptr_t d1 = 0; d1 < 64; ++d1) {

// The sum runs in order, around a block of results.
// CHECK: KERNEL void linalg_matmul(const f32 *RESTRICT in0, const f32 *RESTRICT in1, f32 *RESTRICT out0) {
// CHECK: float total0[4][8];
// CHECK: for (intptr_t k2 = 0; k2 < 8; ++k2) {
// CHECK-NEXT: UNROLL(4) for (intptr_t j0 = 0; j0 < 4; ++j0) {
// CHECK-NEXT: UNROLL(2) for (intptr_t j1 = 0; j1 < 8; ++j1) {

// Equal layers share their functions.
// CHECK: int net_layers(
// CHECK: /* linalg.matmul at kernels.mlir:42, from net.py:7 */
// CHECK-NEXT: linalg_matmul(input0, input1, b0);
// CHECK: /* linalg.matmul at kernels.mlir:43 */
// CHECK-NEXT: linalg_matmul(b0, input1, output0);
func.func @layers(%x: tensor<8x8xf32>, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<8x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x8xf32>) -> tensor<8x8xf32>
  %a = linalg.matmul ins(%x, %w : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32> loc("net.py":7:1)
  %b = linalg.matmul ins(%a, %w : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %b : tensor<8x8xf32>
}

// CHECK: int net_step(
// CHECK-NEXT: (void)arena;
// CHECK: /* the scale is zero */
// CHECK-NEXT: if (!v{{[0-9]+}}) return 1;
func.func @step(%state: tensor<4xi1> {tf.aliasing_output = 0 : i32}, %scale: i32) -> (tensor<4xi1>, i32) {
  %zero = arith.constant 0 : i32
  %is_set = arith.cmpi ne, %scale, %zero : i32
  cf.assert %is_set, "the scale is zero"
  %mask = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
  %flipped = arith.xori %state, %mask : tensor<4xi1>
  return %flipped, %scale : tensor<4xi1>, i32
}

// CHECK: int net_turn(
// CHECK: if (input0dim1 < 0) return 2;
func.func @turn(%x: tensor<2x?xf32>) -> tensor<?x2xf32> {
  %one = arith.constant 1 : index
  %n = tensor.dim %x, %one : tensor<2x?xf32>
  %empty = tensor.empty(%n) : tensor<?x2xf32>
  %turned = linalg.transpose ins(%x : tensor<2x?xf32>) outs(%empty : tensor<?x2xf32>) permutation = [1, 0]
  return %turned : tensor<?x2xf32>
}
