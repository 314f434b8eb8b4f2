"""Canonicalization of the memref dialect."""

from mlopt.dialects.common import patterns
from mlopt.dialects.memref.canonicalize import access, allocation, metadata, scopes, views

__all__ = ["access", "allocation", "metadata", "patterns", "scopes", "views"]
