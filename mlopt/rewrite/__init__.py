"""Rewriting IR: folds, patterns, and the drivers that apply them."""

from mlopt.rewrite.patterns import (
    IN_PLACE,
    Folded,
    Pattern,
    add_canonicalization,
    canonicalization,
    constant_materializer,
    fold,
    folder,
    materialize_constant,
)
from mlopt.rewrite.rewriter import Rewriter

__all__ = [
    "IN_PLACE",
    "Folded",
    "Pattern",
    "Rewriter",
    "add_canonicalization",
    "canonicalization",
    "constant_materializer",
    "fold",
    "folder",
    "materialize_constant",
]
