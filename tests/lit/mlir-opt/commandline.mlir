// RUN: mlopt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// RUN: mlopt --help | FileCheck %s --check-prefix=HELP
// RUN: not mlopt %s --split-inputfile 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: not mlopt %s -split-input-file -mlir-disable-threading -verify-each=0 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=ERRORS <%t

// DIALECTS: Available Dialects: affine,arith,bufferization,builtin,
// HELP: --verify-diagnostics
// HELP: --one-shot-bufferize
// HELP: bufferize-function-boundaries
// FLAG: did you mean '--split-input-file'?

// CHECK: module @first
module @first {}

// -----

// ERRORS:      commandline.mlir:22:6: error: custom op 'arith.constnat' is unknown
// ERRORS-NEXT: {{^}}%c = arith.constnat 1
// ERRORS-NEXT: ^
// ERRORS-NEXT: did you mean 'arith.constant'?
%c = arith.constnat 1 : i8

// -----

// ERRORS: error: Dialect `gpu' not found for custom op 'gpu.barrier'
// ERRORS: --mlir-print-op-generic
gpu.barrier

// -----

// CHECK: module @last
module @last {}
