"""Sparse conditional constant propagation."""

from mlopt.transforms.sccp.replacement import propagate_constants

__all__ = ["propagate_constants"]
