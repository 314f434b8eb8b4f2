"""What a plug-in needs to declare ops, canonicalizations and passes. docs/python-api.md describes it.

Types and attributes come from `mlopt.ir`, and other dialects' ops from `mlopt.dialects.NAME.ops`.
"""

from mlopt.interfaces import DestinationStyle, Effect, HasEffects, Pure, Terminator
from mlopt.ods import (
    Attr,
    Body,
    Int64,
    Op,
    Operand,
    Operands,
    Result,
    Results,
    String,
    default,
    element_of,
    same_type_as,
)
from mlopt.ods.registry import register_dialect
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.passes.table import register_pass
from mlopt.rewrite import Rewriter, canonicalization, folder

__all__ = [
    "Attr", "Body", "DestinationStyle", "Effect", "HasEffects", "Help", "Int64", "Op", "Operand", "Operands", "Pass",
    "PassContext", "Pure", "Result", "Results", "Rewriter", "String", "Terminator", "canonicalization", "default",
    "element_of", "folder", "register_dialect", "register_pass", "same_type_as",
]  # fmt: skip
