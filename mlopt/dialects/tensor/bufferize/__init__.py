"""Bufferization of the tensor dialect."""

from mlopt.dialects.tensor.bufferize import elements, fresh, slices, views

__all__ = ["elements", "fresh", "slices", "views"]
