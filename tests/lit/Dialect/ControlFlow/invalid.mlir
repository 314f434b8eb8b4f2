// RUN: mlopt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1) {
  // expected-error @+1 {{expects number of branch weights to match number of successors: 3 vs 2}}
  cf.cond_br %c weights([1, 2, 3]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{branch has 1 operands for successor #0, but target block has 0}}
  cf.br ^a(%c : i1)
^a:
  return
}

// -----

func.func @f(%n: i8) {
  // expected-error @+1 {{'cf.switch' op number of case values (2) should match number of case destinations (1)}}
  "cf.switch"(%n)[^a, ^a] <{case_operand_segments = array<i32: 0>, case_values = dense<[1, 2]> : vector<2xi8>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^a:
  return
}

// -----

func.func @f(%n: i8) {
  // expected-error @+1 {{'cf.switch' op caseOperands count (0) does not match with the total size (2) specified in attribute 'case_operand_segments'}}
  "cf.switch"(%n)[^a, ^a] <{case_operand_segments = array<i32: 2>, case_values = dense<1> : vector<1xi8>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^a:
  return
}
