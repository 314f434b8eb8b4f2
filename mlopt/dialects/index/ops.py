"""The ops of the index dialect."""

from collections.abc import Sequence
from typing import Annotated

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
Castable = Annotated[Type, Constraint("integer or index", lambda type: isinstance(type, IntegerType | IndexType))]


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
class AddOp(AssociativeOp, name="index.add"):
    """`lhs + rhs`, wrapping around."""
class MulOp(AssociativeOp, name="index.mul"):
    """`lhs * rhs`, wrapping around."""
class MaxSOp(AssociativeOp, name="index.maxs"):
    """The larger operand, read as signed."""
class MaxUOp(AssociativeOp, name="index.maxu"):
    """The larger operand, read as unsigned."""
class MinSOp(AssociativeOp, name="index.mins"):
    """The smaller operand, read as signed."""
class MinUOp(AssociativeOp, name="index.minu"):
    """The smaller operand, read as unsigned."""
class AndOp(AssociativeOp, name="index.and"):
    """The bitwise and."""
class OrOp(AssociativeOp, name="index.or"):
    """The bitwise or."""
class XOrOp(AssociativeOp, name="index.xor"):
    """The bitwise exclusive or."""

class SubOp(BinaryOp, Pure, name="index.sub"):
    """`lhs - rhs`, wrapping around."""
class ShlOp(BinaryOp, Pure, name="index.shl"):
    """`lhs` shifted left by `rhs` bits."""
class ShrSOp(BinaryOp, Pure, name="index.shrs"):
    """`lhs` shifted right by `rhs` bits, filling with its sign."""
class ShrUOp(BinaryOp, Pure, name="index.shru"):
    """`lhs` shifted right by `rhs` bits, filling with zeros."""
class DivSOp(BinaryOp, name="index.divs"):
    """The signed quotient, rounded toward zero."""
class DivUOp(BinaryOp, name="index.divu"):
    """The unsigned quotient, rounded down."""
class CeilDivSOp(BinaryOp, name="index.ceildivs"):
    """The signed quotient, rounded up."""
class CeilDivUOp(BinaryOp, name="index.ceildivu"):
    """The unsigned quotient, rounded up."""
class FloorDivSOp(BinaryOp, name="index.floordivs"):
    """The signed quotient, rounded down."""
class RemSOp(BinaryOp, name="index.rems"):
    """The signed remainder, with the sign of `lhs`."""
class RemUOp(BinaryOp, name="index.remu"):
    """The unsigned remainder."""

class CastSOp(CastOp, name="index.casts"):
    """Converts to or from `index`, by truncating or by filling with the sign."""
class CastUOp(CastOp, name="index.castu"):
    """Converts to or from `index`, by truncating or by filling with zeros."""
# fmt: on


class CmpOp(Pure, name="index.cmp"):
    """Whether two indices satisfy `pred`."""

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
    """The index `value`."""

    value: Attr[IndexInt]
    result: Result[IndexType] = optional()
    syntax = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return (f"idx{self.value}",)


class BoolConstantOp(ConstantLike, Pure, name="index.bool.constant"):
    """The i1 `value`."""

    value: Attr[Boolean]
    result: Result[Bool] = optional()
    syntax = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return ("true" if self.value else "false",)
