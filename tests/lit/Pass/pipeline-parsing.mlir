// RUN: mlopt %s -pass-pipeline='builtin.module(cse, func.func(buffer-hoisting), func.func(buffer-loop-hoisting), canonicalize{top-down=0 max-iterations=3})' --dump-pass-pipeline 2>&1 | FileCheck %s
// RUN: mlopt %s -symbol-dce --cse -symbol-dce --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: not mlopt %s --pass-pipeline='cse' 2>&1 | FileCheck %s --check-prefix=BARE
// RUN: not mlopt %s --pass-pipeline='builtin.module(cse' 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: not mlopt %s --pass-pipeline='builtin.module(canonicalise)' 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not mlopt %s --pass-pipeline='builtin.module(func.fun(cse))' 2>&1 | FileCheck %s --check-prefix=ANCHOR
// RUN: not mlopt %s --pass-pipeline='builtin.module(func.func(buffer-results-to-out-params))' 2>&1 | FileCheck %s --check-prefix=NEST
// RUN: not mlopt %s --canonicalize=topdown 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: not mlopt %s --canonicalize=max-iterations=lots 2>&1 | FileCheck %s --check-prefix=VALUE

// CHECK:      builtin.module(
// CHECK-NEXT:   cse,
// CHECK-NEXT:   func.func(
// CHECK-NEXT:     buffer-hoisting,
// CHECK-NEXT:     buffer-loop-hoisting
// CHECK-NEXT:   ),
// CHECK-NEXT:   canonicalize{  max-iterations=3 {{.*}}top-down=false}

// ORDER:      symbol-dce,
// ORDER-NEXT: cse,
// ORDER-NEXT: symbol-dce

// BARE: expected pass pipeline to be wrapped with the anchor operation type
// OPEN: unbalanced parentheses
// PASS: 'canonicalise' does not refer to a registered pass
// PASS-NEXT: did you mean 'canonicalize'?
// ANCHOR: did you mean 'func.func'?
// NEST: Can't add pass 'buffer-results-to-out-params' restricted to 'builtin.module'
// OPTION: no such option topdown
// OPTION-NEXT: did you mean 'top-down'?
// VALUE: option 'max-iterations' of 'canonicalize' must be an integer, not 'lots'
