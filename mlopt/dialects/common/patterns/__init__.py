"""The folds and patterns that tensor and memref ops share. Both dialects' `canonicalize` facets import them."""

from mlopt.dialects.common.patterns import queries, reshapes

__all__ = ["queries", "reshapes"]
