"""Canonicalization of the bufferization dialect."""

from mlopt.dialects.bufferization.canonicalize import clones, deallocs, tensors

__all__ = ["clones", "deallocs", "tensors"]
