"""What the ops of the memref dialect do."""

from mlopt.dialects.memref.semantics import access, allocation, views

__all__ = ["access", "allocation", "views"]
