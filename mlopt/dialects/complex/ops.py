"""The ops of the complex dialect."""

import re
from collections.abc import Callable
from typing import Annotated

from mlopt.dialects.arith.ops.flags import FASTMATH, FastMath
from mlopt.interfaces import ConstantLike, Elementwise, Pure, SameOperandsAndResultType
from mlopt.ir import (
    ArrayAttr,
    Attribute,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    Type,
    bit_width,
)
from mlopt.ods import (
    Attr,
    Bool,
    Constraint,
    Operand,
    OptionalAttr,
    Result,
    default,
    derived,
    is_float,
    is_signless,
    optional,
    same_type_as,
)
from mlopt.ods.constraints import narrowed
from mlopt.ods.registry import register_attribute

AnyComplex = Annotated[
    ComplexType, Constraint("complex-type", lambda type: isinstance(type, ComplexType), kind=ComplexType)
]
Complex = Annotated[
    ComplexType, narrowed(ComplexType, "complex type with floating-point elements", lambda type: is_float(type.element))
]
Exponent = Annotated[IntegerType, Constraint("signless integer", is_signless)]


def _read_number(body: str, parse: Callable[[str], Attribute]) -> Attribute:
    """`#complex.number<:f32 1.0, 2.0>`, with its parts in their usual spelling."""
    found = re.fullmatch(r"\s*:\s*(\w+)\s+([-+.\w]+)\s*,\s*([-+.\w]+)\s*", body)
    match [parse(f"{part} : {found[1]}") for part in found.groups()[1:]] if found else None:
        case [FloatAttr(real, type), FloatAttr(imaginary, _)]:
            parts = ", ".join(map(type.format.spell, (real, imaginary)))
            return OpaqueAttr(f"complex.number<:{type} {parts}>", ComplexType(type))
    raise ValueError("expected ':', a floating-point type and two numbers")


register_attribute("complex.number", _read_number)


def _part(type: ComplexType) -> Type:
    return type.element


class FastMathOp(Elementwise, Pure):
    fastmath: Attr[FastMath] = default("none")


class BinaryOp(SameOperandsAndResultType, FastMathOp):
    lhs: Operand[Complex]
    rhs: Operand[Complex] = same_type_as("lhs", None)
    result: Result[Complex] = same_type_as("lhs", None)
    syntax = f"$lhs `,` $rhs {FASTMATH} attr-dict `:` type($result)"


class OfComplex(FastMathOp):
    complex: Operand[Complex]
    syntax = f"$complex {FASTMATH} attr-dict `:` type($complex)"


class UnaryOp(SameOperandsAndResultType, OfComplex):
    result: Result[Complex] = same_type_as("complex", None)


class ToRealOp(OfComplex):
    result: Result[FloatType] = derived(_part, "complex", summary="complex element type matches result type")


class CompareOp(Elementwise, Pure):
    lhs: Operand[Complex]
    rhs: Operand[Complex] = same_type_as("lhs")
    result: Result[Bool]
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"


# fmt: off
class AddOp(BinaryOp, name="complex.add"):
    """`lhs + rhs`."""
class Atan2Op(BinaryOp, name="complex.atan2"):
    """The arctangent of `lhs / rhs`, extended to complex numbers."""
class DivOp(BinaryOp, name="complex.div"):
    """`lhs / rhs`."""
class MulOp(BinaryOp, name="complex.mul"):
    """`lhs * rhs`."""
class PowOp(BinaryOp, name="complex.pow"):
    """`lhs` to the power `rhs`."""
class SubOp(BinaryOp, name="complex.sub"):
    """`lhs - rhs`."""

class ConjOp(UnaryOp, name="complex.conj"):
    """The conjugate."""
class CosOp(UnaryOp, name="complex.cos"):
    """The cosine."""
class ExpOp(UnaryOp, name="complex.exp"):
    """e to the power of the operand."""
class Expm1Op(UnaryOp, name="complex.expm1"):
    """`exp(z) - 1`."""
class LogOp(UnaryOp, name="complex.log"):
    """The natural logarithm."""
class Log1pOp(UnaryOp, name="complex.log1p"):
    """`log(1 + z)`."""
class NegOp(UnaryOp, name="complex.neg"):
    """`-z`."""
class RsqrtOp(UnaryOp, name="complex.rsqrt"):
    """`1 / sqrt(z)`."""
class SignOp(UnaryOp, name="complex.sign"):
    """`z / abs(z)`, or zero for zero."""
class SinOp(UnaryOp, name="complex.sin"):
    """The sine."""
class SqrtOp(UnaryOp, name="complex.sqrt"):
    """The principal square root."""
class TanOp(UnaryOp, name="complex.tan"):
    """The tangent."""
class TanhOp(UnaryOp, name="complex.tanh"):
    """The hyperbolic tangent."""

class AbsOp(ToRealOp, name="complex.abs"):
    """The distance from zero."""
class AngleOp(ToRealOp, name="complex.angle"):
    """The angle to the positive real axis, in radians."""
class ImOp(ToRealOp, name="complex.im"):
    """The imaginary part."""
class ReOp(ToRealOp, name="complex.re"):
    """The real part."""

class EqualOp(CompareOp, name="complex.eq"):
    """Whether both parts are equal."""
class NotEqualOp(CompareOp, name="complex.neq"):
    """Whether either part differs."""
# fmt: on


class PowiOp(Elementwise, Pure, name="complex.powi"):
    """`lhs` to the integer power `rhs`."""

    lhs: Operand[Complex]
    rhs: Operand[Exponent]
    result: Result[Complex] = same_type_as("lhs")
    fastmath: OptionalAttr[FastMath] = optional()
    syntax = f"$lhs `,` $rhs {FASTMATH} attr-dict `:` type($result) `,` type($rhs)"


class CreateOp(Pure, name="complex.create"):
    """The complex number with these two parts."""

    real: Operand[FloatType] = derived(_part, "complex", summary="complex element type matches real operand type")
    imaginary: Operand[FloatType] = same_type_as("real")
    complex: Result[Complex]
    syntax = "$real `,` $imaginary attr-dict `:` type($complex)"


class ConstantOp(ConstantLike, Pure, name="complex.constant"):
    """The complex number whose parts `value` holds."""

    value: Attr[ArrayAttr]
    complex: Result[AnyComplex]
    syntax = "$value attr-dict `:` type($complex)"
    result_name = "cst"

    def verify(self) -> None:
        parts, element = self.value.elements, self.complex.type.element
        if len(parts) != 2:
            raise self.error("requires 'value' to be a complex constant, represented as array of two values")
        real, imaginary = parts
        if not isinstance(real, FloatAttr | IntegerAttr) or not isinstance(imaginary, FloatAttr | IntegerAttr):
            raise self.error("requires attribute's elements to be float or integer attributes")
        if real.type is not element or imaginary.type is not element:
            raise self.error(
                f"requires attribute's element types ('{real.type}', '{imaginary.type}') "
                f"to match the element type of the op's return type ('{element}')"
            )


class BitcastOp(Pure, name="complex.bitcast"):
    """The same bits, between a complex number and a scalar of the same width."""

    operand: Operand
    result: Result
    syntax = "$operand attr-dict `:` type($operand) `to` type($result)"

    def verify(self) -> None:
        source, target = self.operand.type, self.result.type
        if source is target:
            return
        for noun, type in (("operand", source), ("result", target)):
            if not isinstance(type, IntegerType | FloatType | ComplexType):
                raise self.error(f"{noun} must be int/float/complex")
        if isinstance(source, ComplexType) == isinstance(target, ComplexType):
            raise self.error("requires that either input or output has a complex type")
        if bit_width(source) != bit_width(target):
            raise self.error("casting bitwidths do not match")
