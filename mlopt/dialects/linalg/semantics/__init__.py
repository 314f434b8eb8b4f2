"""What the ops of the linalg dialect compute."""

from mlopt.dialects.linalg.semantics import relayout, softmax, structured

__all__ = ["relayout", "softmax", "structured"]
