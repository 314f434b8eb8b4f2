"""Making a loop carry the part of a tensor that it works on."""

from mlopt.transforms.subset_hoisting.hoisting import hoist_subsets

__all__ = ["hoist_subsets"]
