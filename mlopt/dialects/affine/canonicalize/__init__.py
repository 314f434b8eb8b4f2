"""Canonicalization of the affine dialect."""

from mlopt.dialects.affine.canonicalize import control, digits, maps

__all__ = ["control", "digits", "maps"]
