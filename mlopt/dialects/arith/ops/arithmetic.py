"""Unary and binary arithmetic. Each op is a family and its traits."""

from collections.abc import Sequence

from mlopt.dialects.arith.ops.flags import FASTMATH, OVERFLOW, FastMath, Overflow
from mlopt.interfaces import (
    Commutative,
    Elementwise,
    NoEffects,
    Pure,
    SameOperandsAndResultType,
    constant_int,
    constant_splat,
)
from mlopt.ir import I1, INDEX, with_element
from mlopt.ods import (
    Attr,
    BoolLike,
    Flag,
    FloatLike,
    IntegerLike,
    Operand,
    Result,
    default,
    derived,
    optional,
    same_type_as,
)


class IntegerBinaryOp(SameOperandsAndResultType, Elementwise, NoEffects):
    lhs: Operand[IntegerLike]
    rhs: Operand[IntegerLike] = same_type_as("lhs", None)
    result: Result[IntegerLike] = same_type_as("lhs", None)
    syntax = "$lhs `,` $rhs attr-dict `:` type($result)"


class WrappingOp(IntegerBinaryOp, Pure):
    """Its flags make signed or unsigned overflow poison."""

    overflow_flags: Attr[Overflow] = default("none", name="overflowFlags")
    syntax = f"$lhs `,` $rhs {OVERFLOW} attr-dict `:` type($result)"


class TruncatingOp(IntegerBinaryOp):
    """With `exact`, dropping a nonzero remainder is poison."""

    exact: Flag = optional(name="isExact")
    syntax = "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"


class UnsignedDivisionOp(IntegerBinaryOp):
    @property
    def is_speculatable(self) -> bool:
        return bool(constant_splat(self.rhs))


class SignedDivisionOp(IntegerBinaryOp):
    @property
    def is_speculatable(self) -> bool:
        # Dividing the least integer by -1 overflows.
        return constant_splat(self.rhs) not in (None, 0, -1)


class FloatUnaryOp(SameOperandsAndResultType, Elementwise, Pure):
    operand: Operand[FloatLike]
    result: Result[FloatLike] = same_type_as("operand", None)
    fastmath: Attr[FastMath] = default("none")
    syntax = f"$operand {FASTMATH} attr-dict `:` type($result)"


class FloatBinaryOp(SameOperandsAndResultType, Elementwise, Pure):
    lhs: Operand[FloatLike]
    rhs: Operand[FloatLike] = same_type_as("lhs", None)
    result: Result[FloatLike] = same_type_as("lhs", None)
    fastmath: Attr[FastMath] = default("none")
    syntax = f"$lhs `,` $rhs {FASTMATH} attr-dict `:` type($result)"


class MulIOp(WrappingOp, Commutative, name="arith.muli"):
    """`lhs * rhs`, wrapping around."""

    def result_names(self) -> Sequence[str]:
        """A multiple of `vector.vscale` is named after its factor."""
        for factor, scale in ((self.lhs, self.rhs), (self.rhs, self.lhs)):
            is_vscale = scale.type is INDEX and scale.op and scale.op.name == "vector.vscale"
            if is_vscale and (constant := constant_int(factor)) is not None:
                return (f"c{constant}_vscale",)
        return ()


# fmt: off
class AddIOp(WrappingOp, Commutative, name="arith.addi"):
    """`lhs + rhs`, wrapping around."""
class SubIOp(WrappingOp, name="arith.subi"):
    """`lhs - rhs`, wrapping around."""
class ShLIOp(WrappingOp, name="arith.shli"):
    """`lhs` shifted left by `rhs` bits."""
class ShRSIOp(TruncatingOp, Pure, name="arith.shrsi"):
    """`lhs` shifted right by `rhs` bits, filling with its sign."""
class ShRUIOp(TruncatingOp, Pure, name="arith.shrui"):
    """`lhs` shifted right by `rhs` bits, filling with zeros."""
class DivSIOp(TruncatingOp, SignedDivisionOp, name="arith.divsi"):
    """The signed quotient, rounded toward zero."""
class DivUIOp(TruncatingOp, UnsignedDivisionOp, name="arith.divui"):
    """The unsigned quotient, rounded down."""
class CeilDivSIOp(SignedDivisionOp, name="arith.ceildivsi"):
    """The signed quotient, rounded up."""
class CeilDivUIOp(UnsignedDivisionOp, name="arith.ceildivui"):
    """The unsigned quotient, rounded up."""
class FloorDivSIOp(SignedDivisionOp, name="arith.floordivsi"):
    """The signed quotient, rounded down."""
class RemSIOp(SignedDivisionOp, name="arith.remsi"):
    """The signed remainder, with the sign of `lhs`."""
class RemUIOp(UnsignedDivisionOp, name="arith.remui"):
    """The unsigned remainder."""
class AndIOp(IntegerBinaryOp, Pure, Commutative, name="arith.andi"):
    """The bitwise and."""
class OrIOp(IntegerBinaryOp, Pure, Commutative, name="arith.ori"):
    """The bitwise or."""
class XOrIOp(IntegerBinaryOp, Pure, Commutative, name="arith.xori"):
    """The bitwise exclusive or."""
class MaxSIOp(IntegerBinaryOp, Pure, Commutative, name="arith.maxsi"):
    """The larger operand, read as signed."""
class MaxUIOp(IntegerBinaryOp, Pure, Commutative, name="arith.maxui"):
    """The larger operand, read as unsigned."""
class MinSIOp(IntegerBinaryOp, Pure, Commutative, name="arith.minsi"):
    """The smaller operand, read as signed."""
class MinUIOp(IntegerBinaryOp, Pure, Commutative, name="arith.minui"):
    """The smaller operand, read as unsigned."""

class NegFOp(FloatUnaryOp, name="arith.negf"):
    """The float with its sign flipped."""
class AddFOp(FloatBinaryOp, Commutative, name="arith.addf"):
    """`lhs + rhs`, on floats."""
class SubFOp(FloatBinaryOp, name="arith.subf"):
    """`lhs - rhs`, on floats."""
class MulFOp(FloatBinaryOp, Commutative, name="arith.mulf"):
    """`lhs * rhs`, on floats."""
class DivFOp(FloatBinaryOp, name="arith.divf"):
    """`lhs / rhs`, on floats."""
class RemFOp(FloatBinaryOp, name="arith.remf"):
    """The remainder of a float division, with the sign of `lhs`."""
class MaximumFOp(FloatBinaryOp, Commutative, name="arith.maximumf"):
    """The larger float, or NaN if either is."""
class MinimumFOp(FloatBinaryOp, Commutative, name="arith.minimumf"):
    """The smaller float, or NaN if either is."""
class MaxNumFOp(FloatBinaryOp, Commutative, name="arith.maxnumf"):
    """The larger float. If one is NaN, the other."""
class MinNumFOp(FloatBinaryOp, Commutative, name="arith.minnumf"):
    """The smaller float. If one is NaN, the other."""
# fmt: on


_SAME_SUM = "all of {lhs, rhs, sum} have same type"
_SAME_HALVES = "all of {lhs, rhs, low, high} have same type"


class AddUIExtendedOp(Elementwise, Pure, Commutative, name="arith.addui_extended"):
    """The unsigned sum, and its carry."""

    lhs: Operand[IntegerLike]
    rhs: Operand[IntegerLike] = same_type_as("lhs", _SAME_SUM)
    sum: Result[IntegerLike] = same_type_as("lhs", _SAME_SUM)
    overflow: Result[BoolLike] = derived(lambda type: with_element(type, I1), "lhs", summary=None)
    syntax = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"

    def result_names(self) -> Sequence[str]:
        return "sum", "overflow"


class MulExtendedOp(Elementwise, Pure, Commutative):
    lhs: Operand[IntegerLike]
    rhs: Operand[IntegerLike] = same_type_as("lhs", _SAME_HALVES)
    low: Result[IntegerLike] = same_type_as("lhs", _SAME_HALVES)
    high: Result[IntegerLike] = same_type_as("lhs", _SAME_HALVES)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"

    def result_names(self) -> Sequence[str]:
        return "low", "high"


# fmt: off
class MulSIExtendedOp(MulExtendedOp, name="arith.mulsi_extended"):
    """The low and the high half of the signed product."""
class MulUIExtendedOp(MulExtendedOp, name="arith.mului_extended"):
    """The low and the high half of the unsigned product."""
# fmt: on
