"""The ops of the math dialect."""

from mlopt.dialects.arith.ops import FloatBinaryOp, FloatUnaryOp, IntegerBinaryOp
from mlopt.dialects.arith.ops.comparisons import outcome_of
from mlopt.dialects.arith.ops.flags import FASTMATH, FastMath
from mlopt.interfaces import Elementwise, Pure, SameOperandsAndResultShape, SameOperandsAndResultType, constant_splat
from mlopt.ods import Attr, BoolLike, FloatLike, IntegerLike, Operand, Result, default, same_type_as


class IntegerUnaryOp(SameOperandsAndResultType, Elementwise, Pure):
    operand: Operand[IntegerLike]
    result: Result[IntegerLike] = same_type_as("operand", None)
    syntax = "$operand attr-dict `:` type($result)"


class FastMathOp(Elementwise, Pure):
    fastmath: Attr[FastMath] = default("none")


class ClassificationOp(FastMathOp):
    operand: Operand[FloatLike]
    result: Result[BoolLike] = outcome_of("operand")
    syntax = "$operand attr-dict `:` type($operand)"


class FmaOp(SameOperandsAndResultType, FastMathOp, name="math.fma"):
    """`a * b + c`, rounded once."""

    a: Operand[FloatLike]
    b: Operand[FloatLike] = same_type_as("a", None)
    c: Operand[FloatLike] = same_type_as("a", None)
    result: Result[FloatLike] = same_type_as("a", None)
    syntax = f"$a `,` $b `,` $c {FASTMATH} attr-dict `:` type($result)"


class ClampFOp(SameOperandsAndResultType, FastMathOp, name="math.clampf"):
    """`value`, kept between `min` and `max`."""

    value: Operand[FloatLike]
    min: Operand[FloatLike] = same_type_as("value", None)
    max: Operand[FloatLike] = same_type_as("value", None)
    result: Result[FloatLike] = same_type_as("value", None)
    syntax = f"$value `to` ` ` `[` $min `,` $max `]` {FASTMATH} attr-dict `:` type($result)"


_SAME_ANGLES = "all of {operand, sin, cos} have same type"


class SincosOp(SameOperandsAndResultShape, FastMathOp, name="math.sincos"):
    """The sine and the cosine."""

    operand: Operand[FloatLike]
    sin: Result[FloatLike] = same_type_as("operand", _SAME_ANGLES)
    cos: Result[FloatLike] = same_type_as("operand", _SAME_ANGLES)
    syntax = f"$operand {FASTMATH} attr-dict `:` type($operand)"

    def result_names(self) -> tuple[str, str]:
        return "sin", "cos"


class FPowIOp(SameOperandsAndResultShape, FastMathOp, name="math.fpowi"):
    """The float `lhs` to the integer power `rhs`."""

    lhs: Operand[FloatLike]
    rhs: Operand[IntegerLike]
    result: Result[FloatLike] = same_type_as("lhs")
    syntax = f"$lhs `,` $rhs {FASTMATH} attr-dict `:` type($lhs) `,` type($rhs)"


# fmt: off
class AbsIOp(IntegerUnaryOp, name="math.absi"):
    """The absolute value of an integer."""
class CountLeadingZerosOp(IntegerUnaryOp, name="math.ctlz"):
    """The number of leading zero bits."""
class CountTrailingZerosOp(IntegerUnaryOp, name="math.cttz"):
    """The number of trailing zero bits."""
class CtPopOp(IntegerUnaryOp, name="math.ctpop"):
    """The number of bits that are set."""
class IPowIOp(IntegerBinaryOp, Pure, name="math.ipowi"):
    """The integer `lhs` to the power `rhs`."""

    @property
    def preconditions_hold(self) -> bool:
        # A negative power of zero is a division by it.
        exponent = constant_splat(self.rhs)
        is_defined = bool(constant_splat(self.lhs)) or (exponent is not None and exponent >= 0)
        return is_defined and super().preconditions_hold


class IsFiniteOp(ClassificationOp, name="math.isfinite"):
    """Whether the float is neither infinite nor NaN."""
class IsInfOp(ClassificationOp, name="math.isinf"):
    """Whether the float is infinite."""
class IsNaNOp(ClassificationOp, name="math.isnan"):
    """Whether the float is NaN."""
class IsNormalOp(ClassificationOp, name="math.isnormal"):
    """Whether the float is finite, and neither zero nor subnormal."""

class Atan2Op(FloatBinaryOp, name="math.atan2"):
    """The angle of the point (`rhs`, `lhs`), in radians."""
class CopySignOp(FloatBinaryOp, name="math.copysign"):
    """`lhs` with the sign of `rhs`."""
class PowFOp(FloatBinaryOp, name="math.powf"):
    """`lhs` to the power `rhs`."""

class AbsFOp(FloatUnaryOp, name="math.absf"):
    """The absolute value of a float."""
class AcosOp(FloatUnaryOp, name="math.acos"):
    """The inverse cosine."""
class AcoshOp(FloatUnaryOp, name="math.acosh"):
    """The inverse hyperbolic cosine."""
class AsinOp(FloatUnaryOp, name="math.asin"):
    """The inverse sine."""
class AsinhOp(FloatUnaryOp, name="math.asinh"):
    """The inverse hyperbolic sine."""
class AtanOp(FloatUnaryOp, name="math.atan"):
    """The inverse tangent."""
class AtanhOp(FloatUnaryOp, name="math.atanh"):
    """The inverse hyperbolic tangent."""
class CbrtOp(FloatUnaryOp, name="math.cbrt"):
    """The cube root."""
class CeilOp(FloatUnaryOp, name="math.ceil"):
    """The float rounded up to an integer."""
class CosOp(FloatUnaryOp, name="math.cos"):
    """The cosine."""
class CoshOp(FloatUnaryOp, name="math.cosh"):
    """The hyperbolic cosine."""
class ErfOp(FloatUnaryOp, name="math.erf"):
    """The error function."""
class ErfcOp(FloatUnaryOp, name="math.erfc"):
    """`1 - erf(x)`."""
class ExpOp(FloatUnaryOp, name="math.exp"):
    """e to the power of the operand."""
class Exp2Op(FloatUnaryOp, name="math.exp2"):
    """2 to the power of the operand."""
class ExpM1Op(FloatUnaryOp, name="math.expm1"):
    """`exp(x) - 1`, accurate near zero."""
class FloorOp(FloatUnaryOp, name="math.floor"):
    """The float rounded down to an integer."""
class LogOp(FloatUnaryOp, name="math.log"):
    """The natural logarithm."""
class Log10Op(FloatUnaryOp, name="math.log10"):
    """The logarithm to base 10."""
class Log1pOp(FloatUnaryOp, name="math.log1p"):
    """`log(1 + x)`, accurate near zero."""
class Log2Op(FloatUnaryOp, name="math.log2"):
    """The logarithm to base 2."""
class RoundOp(FloatUnaryOp, name="math.round"):
    """The nearest integer, with ties away from zero."""
class RoundEvenOp(FloatUnaryOp, name="math.roundeven"):
    """The nearest integer, with ties to even."""
class RsqrtOp(FloatUnaryOp, name="math.rsqrt"):
    """`1 / sqrt(x)`."""
class SinOp(FloatUnaryOp, name="math.sin"):
    """The sine."""
class SinhOp(FloatUnaryOp, name="math.sinh"):
    """The hyperbolic sine."""
class SqrtOp(FloatUnaryOp, name="math.sqrt"):
    """The square root."""
class TanOp(FloatUnaryOp, name="math.tan"):
    """The tangent."""
class TanhOp(FloatUnaryOp, name="math.tanh"):
    """The hyperbolic tangent."""
class TruncOp(FloatUnaryOp, name="math.trunc"):
    """The float rounded toward zero to an integer."""
# fmt: on
