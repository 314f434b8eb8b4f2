// RUN: not mlopt %s --cse --affine-loop-tile="tile-size=4 note=it's" 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: not mlopt %s --pass-pipeline='builtin.module(cse,func.func(mem2reg{region-simplify=0}))' 2>&1 | FileCheck %s

// FLAG: error: 'affine-loop-tile' is a pass of MLIR that mlopt does not have
// FLAG-NEXT: | mlir-opt --affine-loop-tile='tile-size=4 note=it'"'"'s' | mlopt

// CHECK: error: 'mem2reg' is a pass of MLIR that mlopt does not have
// CHECK-NEXT: | mlir-opt --pass-pipeline='builtin.module(func.func(mem2reg{region-simplify=0}))' | mlopt
