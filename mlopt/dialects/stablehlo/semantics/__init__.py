"""What the ops of the stablehlo dialect compute. Where its specification leaves a choice, this is XLA's."""

from mlopt.dialects.stablehlo.semantics import contractions, control, elementwise, indexing, movement, reductions

__all__ = ["contractions", "control", "elementwise", "indexing", "movement", "reductions"]
