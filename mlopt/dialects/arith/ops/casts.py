"""Conversions between integer, index and float types."""

from typing import Annotated

from mlopt.dialects.arith.ops.flags import FASTMATH, OVERFLOW, FastMath, Overflow, RoundingMode
from mlopt.interfaces import CastLike, Elementwise, Pure, SameOperandsAndResultShape
from mlopt.ir import (
    INDEX,
    MemRefType,
    RankedTensorType,
    TensorType,
    Type,
    VectorType,
    bit_width,
    element_type,
)
from mlopt.ods import (
    Attr,
    Constraint,
    FloatLike,
    Op,
    Operand,
    OptionalAttr,
    Result,
    default,
    is_float,
    is_signless,
    is_signless_or_index,
    like,
    optional,
)


def _scalar(type: Type) -> Type:
    return type.element if isinstance(type, VectorType | TensorType | MemRefType) else type


FixedWidthLike = Annotated[Type, like("signless-fixed-width-integer-like", is_signless)]
IndexCastable = Annotated[
    Type,
    Constraint("signless-integer-like or memref of signless-integer", lambda t: is_signless_or_index(_scalar(t))),
]
Bitcastable = Annotated[
    Type,
    Constraint(
        "signless-integer-or-float-like or memref of signless-integer or float",
        lambda type: is_signless(_scalar(type)) or is_float(_scalar(type)),
    ),
]


class SameTensorDims(Op):
    def verify(self) -> None:
        source, target = (
            type.shape if isinstance(type, RankedTensorType) else ()
            for type in (self.operand_types[0], self.result_types[0])
        )
        if source != target:
            raise self.error("failed to verify that input and output have the same tensor dimensions")


class CastOp(SameTensorDims, SameOperandsAndResultShape, CastLike, Elementwise, Pure):
    source: Operand
    result: Result
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        if getattr(source, "encoding", None) is not getattr(target, "encoding", None):
            return False
        return cls.can_convert(element_type(source), element_type(target))

    @classmethod
    def can_convert(cls, source: Type, target: Type) -> bool:
        """Like `can_cast`, for the element types."""
        return True


class WideningOp(CastOp):
    @classmethod
    def can_convert(cls, source: Type, target: Type) -> bool:
        return bit_width(source) < bit_width(target)


class NarrowingOp(CastOp):
    @classmethod
    def can_convert(cls, source: Type, target: Type) -> bool:
        return bit_width(source) > bit_width(target)


class FromInteger(CastOp):
    source: Operand[FixedWidthLike]


class FromFloat(CastOp):
    source: Operand[FloatLike]


class ToInteger(CastOp):
    result: Result[FixedWidthLike]


class ToFloat(CastOp):
    result: Result[FloatLike]


class IndexConversionOp(CastOp):
    source: Operand[IndexCastable]
    result: Result[IndexCastable]

    @classmethod
    def can_convert(cls, source: Type, target: Type) -> bool:
        return (source is INDEX) != (target is INDEX)


# fmt: off
class ExtSIOp(FromInteger, ToInteger, WideningOp, name="arith.extsi"):
    """The integer in a wider type, filled with its sign."""
class ExtUIOp(FromInteger, ToInteger, WideningOp, name="arith.extui"):
    """The integer in a wider type, filled with zeros."""
class SIToFPOp(FromInteger, ToFloat, name="arith.sitofp"):
    """The float nearest to a signed integer."""
class UIToFPOp(FromInteger, ToFloat, name="arith.uitofp"):
    """The float nearest to an unsigned integer."""
class FPToSIOp(FromFloat, ToInteger, name="arith.fptosi"):
    """The float as a signed integer, rounded toward zero."""
class FPToUIOp(FromFloat, ToInteger, name="arith.fptoui"):
    """The float as an unsigned integer, rounded toward zero."""
class IndexCastOp(IndexConversionOp, name="arith.index_cast"):
    """Converts to or from `index`, by truncating or by filling with the sign."""
class IndexCastUIOp(IndexConversionOp, name="arith.index_castui"):
    """Converts to or from `index`, by truncating or by filling with zeros."""
# fmt: on


class TruncIOp(FromInteger, ToInteger, NarrowingOp, name="arith.trunci"):
    """The low bits of an integer."""

    overflow_flags: Attr[Overflow] = default("none", name="overflowFlags")
    syntax = f"$source {OVERFLOW} attr-dict `:` type($source) `to` type($result)"


class ExtFOp(FromFloat, ToFloat, WideningOp, name="arith.extf"):
    """The float in a wider type."""

    fastmath: OptionalAttr[FastMath] = optional()
    syntax = f"$source {FASTMATH} attr-dict `:` type($source) `to` type($result)"


class TruncFOp(FromFloat, ToFloat, NarrowingOp, name="arith.truncf"):
    """The float rounded to a narrower type."""

    roundingmode: OptionalAttr[RoundingMode] = optional()
    fastmath: OptionalAttr[FastMath] = optional()
    syntax = f"$source ($roundingmode^)? {FASTMATH} attr-dict `:` type($source) `to` type($result)"


class ScalingExtFOp(FromFloat, ToFloat, WideningOp, name="arith.scaling_extf"):
    """`source * scale`, in a wider type."""

    scale: Operand[FloatLike]
    fastmath: OptionalAttr[FastMath] = optional()
    syntax = f"$source `,` $scale {FASTMATH} attr-dict `:` type($source) `,` type($scale) `to` type($result)"


class ScalingTruncFOp(FromFloat, ToFloat, NarrowingOp, name="arith.scaling_truncf"):
    """`source / scale`, in a narrower type."""

    scale: Operand[FloatLike]
    roundingmode: OptionalAttr[RoundingMode] = optional()
    fastmath: OptionalAttr[FastMath] = optional()
    syntax = f"""
        $source `,` $scale ($roundingmode^)? {FASTMATH} attr-dict `:` type($source) `,` type($scale) `to` type($result)
    """


class BitcastOp(CastOp, name="arith.bitcast"):
    """The same bits, as another type of the same width."""

    source: Operand[Bitcastable]
    result: Result[Bitcastable]

    @classmethod
    def can_convert(cls, source: Type, target: Type) -> bool:
        return bit_width(source) == bit_width(target)
