"""What a plug-in needs to declare types, attributes, ops, canonicalizations and passes. docs/plugins.md describes it.

Builtin types and attributes come from `mlopt.ir`, and other dialects' ops from `mlopt.dialects.NAME.ops`.
"""

from mlopt.dialects.common.casts import cast_to, uncast
from mlopt.dialects.common.sizes import DimLike, new_dim
from mlopt.interfaces import (
    CallLike,
    CapturesBuffers,
    DestinationStyle,
    Effect,
    FunctionLike,
    HasEffects,
    HasParent,
    HasPreconditions,
    IsolatedFromAbove,
    LoopLike,
    Mixed,
    NoEffects,
    Pure,
    RecursiveEffects,
    RegionBranch,
    RegionTerminator,
    ReturnLike,
    SingleBlock,
    Symbol,
    Symbols,
    SymbolTable,
    SymbolUser,
    Terminator,
    ViewLike,
    constant_int,
    ensure_terminator,
)
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.interfaces.copy_reasons import CopyLike
from mlopt.interfaces.destinations import AnyLayout, ElementwiseAccess, FillLike, FreshTensor
from mlopt.ir import BufferLikeType, TensorLikeType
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
    SymbolName,
    SymbolRef,
    allow_unknown_ops,
    array_kind,
    default,
    derived,
    element_of,
    is_signless_or_index,
    kind_of,
    optional,
    region,
    same_type_as,
    type_kind,
)
from mlopt.ods.registry import register_dialect
from mlopt.ods.type_defs import AttrDef, Shape, TypeDef
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.passes.table import register_pass
from mlopt.rewrite import Rewriter, canonicalization, folder
from mlopt.rewrite.forwarding import forward_unchanged_values
from mlopt.syntax import Argument, OpState, Printer, ValueRef

__all__ = [
    "AnyLayout", "Argument", "Attr", "AttrDef", "AttrKind", "Body", "Boolean", "BufferLikeType", "CallLike",
    "CapturesBuffers", "Constraint", "CopyLike", "DestinationStyle", "DimLike", "Effect", "ElementwiseAccess",
    "FillLike", "FreshTensor", "FunctionLike", "FunctionReturn", "HasEffects", "HasParent", "HasPreconditions", "Help",
    "Int32", "Int64", "IsolatedFromAbove", "LoopLike", "Mixed", "NoEffects", "Op", "OpState", "Operand", "Operands",
    "OptionalAttr", "Pass", "PassContext", "Printer", "Pure", "RecursiveEffects", "RegionBranch", "RegionTerminator",
    "Result", "Results", "ReturnLike", "Rewriter", "Shape", "SingleBlock", "String", "Symbol", "SymbolName",
    "SymbolRef", "SymbolTable", "SymbolUser", "Symbols", "TensorLikeType", "Terminator", "TypeDef", "ValueRef",
    "ViewLike", "allow_unknown_ops", "array_kind", "canonicalization", "cast_to", "constant_int", "default", "derived",
    "element_of", "ensure_terminator", "folder", "forward_unchanged_values", "is_signless_or_index", "kind_of",
    "new_dim", "optional", "quote", "region", "register_dialect", "register_pass", "same_type_as", "type_kind",
    "uncast",
]  # fmt: skip
