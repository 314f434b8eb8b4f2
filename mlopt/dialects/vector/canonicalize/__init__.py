"""Folds and canonicalization patterns of the vector dialect."""

from mlopt.dialects.vector.canonicalize import (
    extracts,
    inserts,
    masks,
    memory,
    reductions,
    reshapes,
    strided_slices,
    transfers,
)

__all__ = ["extracts", "inserts", "masks", "memory", "reductions", "reshapes", "strided_slices", "transfers"]
