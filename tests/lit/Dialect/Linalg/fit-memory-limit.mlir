// RUN: mlopt %s --split-input-file --fit-memory=limit=1024 --verify-diagnostics -o /dev/null

// expected-error @+1 {{@large_result does not fit in 1024 bytes: the least footprint found is 4096 bytes}}
func.func @large_result(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %y = math.exp %x : tensor<1024xf32>
  return %y : tensor<1024xf32>
}

// -----

// expected-warning @+1 {{the limit of 1024 bytes does not cover the dynamic sizes of @dynamic}}
func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = math.exp %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// A module with nothing to fit meets any limit.
func.func private @declared(tensor<1024xf32>)
