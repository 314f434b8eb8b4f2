// RUN: mlopt %s --run | FileCheck %s --match-full-lines

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %p = arith.constant dense<[10, 20]> : vector<2xi32>
  %inclusive:2 = vector.scan <add>, %m, %p {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  // CHECK: ( ( 1, 3, 6 ), ( 4, 9, 15 ) )
  vector.print %inclusive#0 : vector<2x3xi32>
  %exclusive:2 = vector.scan <mul>, %m, %p {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  // CHECK-NEXT: ( ( 10, 10, 20 ), ( 20, 80, 400 ) )
  vector.print %exclusive#0 : vector<2x3xi32>
  %r6 = vector.multi_reduction <add>, %m, %p [1] : vector<2x3xi32> to vector<2xi32>
  // CHECK-NEXT: ( 16, 35 )
  vector.print %r6 : vector<2xi32>
  return
}
