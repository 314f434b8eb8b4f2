"""Canonicalization of the tensor dialect."""

from mlopt.dialects.common import patterns
from mlopt.dialects.tensor.canonicalize import casts, composite, elements, shapes, slices

__all__ = ["casts", "composite", "elements", "patterns", "shapes", "slices"]
