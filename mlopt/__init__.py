"""A pure-Python mlir-opt for bufferization."""
