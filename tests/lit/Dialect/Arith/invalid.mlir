// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<4xi8, "a">) {
  // expected-error @+1 {{'arith.extsi' op operand type 'tensor<4xi8, "a">' and result type 'tensor<4xi16>' are cast incompatible}}
  %0 = arith.extsi %x : tensor<4xi8, "a"> to tensor<4xi16>
  return
}

// -----

func.func @f(%c: vector<3xi1>, %x: vector<4xi8>) {
  // expected-error @+1 {{'arith.select' op failed to verify that condition is signless i1 or has matching shape}}
  %0 = arith.select %c, %x, %x : vector<3xi1>, vector<4xi8>
  return
}

// -----

func.func @f(%x: vector<3xf32>, %y: vector<4xf32>) {
  // expected-error @+1 {{'arith.cmpf' op requires all operands to have the same type}}
  %0 = "arith.cmpf"(%x, %y) <{predicate = 1}> : (vector<3xf32>, vector<4xf32>) -> vector<3xi1>
  return
}
