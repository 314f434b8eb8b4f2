"""StableHLO: the operations on whole tensors that JAX exports."""
