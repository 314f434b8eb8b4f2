"""Rewriting IR: folds, patterns, and the drivers that apply them."""

from mlopt.interfaces.folds import IN_PLACE, Folded, add_fold, constant_materializer, fold, folder, materialize_constant
from mlopt.interfaces.rewriter import Rewriter
from mlopt.rewrite.greedy import NO_LIMIT, GreedyConfig, apply_patterns
from mlopt.rewrite.patterns import Pattern, Patterns, add_canonicalization, canonical_patterns, canonicalization
from mlopt.rewrite.regions import Simplification

__all__ = [
    "IN_PLACE",
    "NO_LIMIT",
    "Folded",
    "GreedyConfig",
    "Pattern",
    "Patterns",
    "Rewriter",
    "Simplification",
    "add_canonicalization",
    "add_fold",
    "apply_patterns",
    "canonical_patterns",
    "canonicalization",
    "constant_materializer",
    "fold",
    "folder",
    "materialize_constant",
]
