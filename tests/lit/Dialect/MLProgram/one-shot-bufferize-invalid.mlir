// RUN: mlopt %s --split-input-file --verify-diagnostics --one-shot-bufferize -o /dev/null

// expected-error @+1 {{cannot be bufferized, since 'tensor<?xi32>' has no static shape}}
ml_program.global private mutable @grows(dense<1> : tensor<4xi32>) : tensor<?xi32>

// -----

// expected-error @+1 {{cannot be bufferized, since its initial value is no 'tensor<4xi32>'}}
ml_program.global private mutable @shorter(dense<1> : tensor<3xi32>) : tensor<4xi32>
