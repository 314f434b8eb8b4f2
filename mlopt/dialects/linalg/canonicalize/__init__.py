"""Folds and canonicalization patterns of the linalg dialect."""

from mlopt.dialects.linalg.canonicalize import fills, rearranging, relayout, structured

__all__ = ["fills", "rearranging", "relayout", "structured"]
