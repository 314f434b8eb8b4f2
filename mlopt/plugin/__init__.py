"""What a plug-in needs to declare ops, canonicalizations and passes. docs/python-api.md describes it.

Types and attributes come from `mlopt.ir`, and other dialects' ops from `mlopt.dialects.NAME.ops`.
"""

from mlopt.dialects.common.casts import cast_to, uncast
from mlopt.dialects.common.sizes import DimLike, new_dim
from mlopt.interfaces import (
    DestinationStyle,
    Effect,
    HasEffects,
    HasParent,
    HasPreconditions,
    LoopLike,
    Mixed,
    NoEffects,
    Pure,
    RecursiveEffects,
    ReturnLike,
    SingleBlock,
    Terminator,
    constant_int,
    ensure_terminator,
)
from mlopt.interfaces.bufferization.reasons import CopyLike
from mlopt.interfaces.destinations import AnyLayout, ElementwiseAccess, FillLike, FreshTensor
from mlopt.ir.strings import quote
from mlopt.ods import (
    Attr,
    AttrKind,
    Body,
    Boolean,
    Constraint,
    Int32,
    Int64,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    String,
    allow_unknown_ops,
    array_kind,
    default,
    element_of,
    is_signless_or_index,
    kind_of,
    optional,
    region,
    same_type_as,
)
from mlopt.ods.registry import register_dialect
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.passes.table import register_pass
from mlopt.rewrite import Rewriter, canonicalization, folder
from mlopt.syntax import Argument, OpState, Printer, ValueRef

__all__ = [
    "AnyLayout", "Argument", "Attr", "AttrKind", "Body", "Boolean", "Constraint", "CopyLike", "DestinationStyle",
    "DimLike", "Effect", "ElementwiseAccess", "FillLike", "FreshTensor", "HasEffects", "HasParent", "HasPreconditions",
    "Help", "Int32", "Int64", "LoopLike", "Mixed", "NoEffects", "Op", "OpState", "Operand", "Operands", "OptionalAttr",
    "Pass", "PassContext", "Printer", "Pure", "RecursiveEffects", "Result", "Results", "ReturnLike", "Rewriter",
    "SingleBlock", "String", "Terminator", "ValueRef", "allow_unknown_ops", "array_kind", "canonicalization", "cast_to",
    "constant_int", "default", "element_of", "ensure_terminator", "folder", "is_signless_or_index", "kind_of",
    "new_dim", "optional", "quote", "region", "register_dialect", "register_pass", "same_type_as", "uncast",
]  # fmt: skip
