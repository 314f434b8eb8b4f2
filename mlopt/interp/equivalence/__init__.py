"""Whether a module still does what it did: each function is run before and after, and the two runs are compared."""

from mlopt.interp.equivalence.baseline import Baseline, Mismatch

__all__ = ["Baseline", "Mismatch"]
