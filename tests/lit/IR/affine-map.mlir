// RUN: mlopt %s --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK: (d0, d1)[s0] -> (d0 * 7, 0, d0 + d1 + 2, d0 * s0, -d1, d0 - d1 * 3)
"t.sums"() {a = affine_map<(x, y)[n] -> (3 * x + x * 4, y - y, 2 + x + y, n * x, -y, x - 3 * y)>} : () -> ()

// CHECK: (d0, d1) -> (d0 * 3 + d1 floordiv 2, d1 mod 3, d0 mod 5, -3, -2)
"t.quotients"() {
  a = affine_map<(x, y) -> ((x * 6 + y) floordiv 2, (x * 9 + y) mod 3, x - x floordiv 5 * 5, -5 floordiv 2, -5 ceildiv 2)>
} : () -> ()

// CHECK: affine_set<(d0)[s0] : (-d0 + 9 >= 0, d0 - s0 == 0)>, b = affine_set<(d0) : (0 == 0)>
"t.sets"() {a = affine_set<(x)[n] : (x <= 9, x == n)>, b = affine_set<(x) : ()>} : () -> ()
