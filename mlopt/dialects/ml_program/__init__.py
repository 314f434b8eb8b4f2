"""Global tensors, in which torch-mlir keeps the seed of its random numbers."""
