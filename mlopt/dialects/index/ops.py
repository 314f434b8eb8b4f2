"""The ops of the index dialect."""

from collections.abc import Sequence
from typing import Annotated, Any

from mlopt.dialects.arith.ops.flags import INTEGER_PREDICATES
from mlopt.interfaces import CastLike, Commutative, ConstantLike, NoEffects, Pure
from mlopt.ir import INDEX, Attribute, EnumAttr, IndexType, IntegerType, Type
from mlopt.ods import Attr, AttrKind, Bool, Boolean, Constraint, IndexInt, Operand, Result, Spelling, optional
from mlopt.ods.registry import register_attribute

_PREDICATES = {word: EnumAttr("index", f"cmp_predicate {word}") for word in INTEGER_PREDICATES}


def _predicate(word: str) -> str:
    if word not in _PREDICATES:
        raise ValueError(f"expected ::mlir::index::IndexCmpPredicate to be one of: {', '.join(_PREDICATES)}")
    return word


def _read_attribute(body: str, _: object) -> Attribute:
    mnemonic, *words = body.split() or [""]
    if mnemonic != "cmp_predicate":
        raise ValueError(f"unknown attribute `{mnemonic}` in dialect `index`")
    return _PREDICATES[_predicate(" ".join(words))]


register_attribute("index", _read_attribute)

Predicate = Annotated[
    str,
    AttrKind(
        "index comparison predicate kind",
        lambda attr: attr in _PREDICATES.values(),
        _PREDICATES.__getitem__,
        lambda attr: attr.value.split()[1],
        Spelling("KEYWORD", _predicate, str),
    ),
]
Castable = Annotated[Any, Constraint("integer or index", lambda type: isinstance(type, IntegerType | IndexType))]


class BinaryOp(NoEffects):
    lhs: Operand[IndexType]
    rhs: Operand[IndexType]
    result: Result[IndexType] = optional()
    syntax = "$lhs `,` $rhs attr-dict"


class AssociativeOp(BinaryOp, Pure, Commutative):
    """Neither the order nor the grouping of its operands matters."""


class CastOp(CastLike, Pure):
    input: Operand[Castable]
    output: Result[Castable]
    syntax = "$input attr-dict `:` type($input) `to` type($output)"

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return (source is INDEX) != (target is INDEX)


# fmt: off
class AddOp(AssociativeOp, name="index.add"): ...
class MulOp(AssociativeOp, name="index.mul"): ...
class MaxSOp(AssociativeOp, name="index.maxs"): ...
class MaxUOp(AssociativeOp, name="index.maxu"): ...
class MinSOp(AssociativeOp, name="index.mins"): ...
class MinUOp(AssociativeOp, name="index.minu"): ...
class AndOp(AssociativeOp, name="index.and"): ...
class OrOp(AssociativeOp, name="index.or"): ...
class XOrOp(AssociativeOp, name="index.xor"): ...

class SubOp(BinaryOp, Pure, name="index.sub"): ...
class ShlOp(BinaryOp, Pure, name="index.shl"): ...
class ShrSOp(BinaryOp, Pure, name="index.shrs"): ...
class ShrUOp(BinaryOp, Pure, name="index.shru"): ...
class DivSOp(BinaryOp, name="index.divs"): ...
class DivUOp(BinaryOp, name="index.divu"): ...
class CeilDivSOp(BinaryOp, name="index.ceildivs"): ...
class CeilDivUOp(BinaryOp, name="index.ceildivu"): ...
class FloorDivSOp(BinaryOp, name="index.floordivs"): ...
class RemSOp(BinaryOp, name="index.rems"): ...
class RemUOp(BinaryOp, name="index.remu"): ...

class CastSOp(CastOp, name="index.casts"): ...
class CastUOp(CastOp, name="index.castu"): ...
# fmt: on


class CmpOp(Pure, name="index.cmp"):
    pred: Attr[Predicate]
    lhs: Operand[IndexType]
    rhs: Operand[IndexType]
    result: Result[Bool] = optional()
    syntax = "$pred `(` $lhs `,` $rhs `)` attr-dict"


class SizeOfOp(Pure, name="index.sizeof"):
    """The width of `index` in bits."""

    result: Result[IndexType] = optional()
    syntax = "attr-dict"


class ConstantOp(ConstantLike, Pure, name="index.constant"):
    value: Attr[IndexInt]
    result: Result[IndexType] = optional()
    syntax = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return (f"idx{self.value}",)


class BoolConstantOp(ConstantLike, Pure, name="index.bool.constant"):
    value: Attr[Boolean]
    result: Result[Bool] = optional()
    syntax = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return ("true" if self.value else "false",)
