"""Folds and canonicalization patterns of the shape dialect."""

from mlopt.dialects.shape.canonicalize import shapes, witnesses

__all__ = ["shapes", "witnesses"]
