"""Constants, and the ops that compute each element of their result from the same element of their operands."""

import re
from collections.abc import Sequence
from typing import Annotated, ClassVar

from mlopt.dialects.stablehlo.ops.attributes import ComparisonType, Direction
from mlopt.dialects.stablehlo.ops.base import (
    COMPACT_TYPE,
    SIGNATURE,
    Category,
    HloOp,
    Tensor,
    category_of,
)
from mlopt.interfaces import Commutative, ConstantLike, Pure
from mlopt.ir import (
    I1,
    I32,
    Attribute,
    ComplexType,
    ElementsAttr,
    FunctionType,
    OpaqueAttr,
    RankedTensorType,
    Type,
    Value,
    bit_width,
    element_type,
)
from mlopt.ir.elements import scalar_type
from mlopt.ods import Attr, Operand, OptionalAttr, Result, default, derived, family, integer_that, optional
from mlopt.syntax import OpState, Printer

_INTEGERS: tuple[Category, ...] = ("signed", "unsigned")
_BITS: tuple[Category, ...] = ("boolean", *_INTEGERS)
_FLOATS: tuple[Category, ...] = ("float",)
_INEXACT: tuple[Category, ...] = ("float", "complex")
_SIGNED: tuple[Category, ...] = ("signed", *_INEXACT)
_NUMBERS: tuple[Category, ...] = (*_INTEGERS, *_INEXACT)
_ALL: tuple[Category, ...] = ("boolean", *_NUMBERS)


class ConstantOp(ConstantLike, Pure, name="stablehlo.constant"):
    """A tensor that is known at compile time."""

    value: Attr[ElementsAttr]
    result: Result[RankedTensorType] = derived(lambda value: value.type, "value")
    syntax = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return ("c" if category_of(self.result.type) in _BITS else "cst",)


class ElementwiseOp(HloOp, Pure):
    """By default, its operands and its result have one type."""

    result: Result[Tensor]
    categories: ClassVar[tuple[Category, ...]] = _ALL

    @property
    def function(self) -> str:
        return self.name.removeprefix("stablehlo.")

    @property
    def alike(self) -> Sequence[Value]:
        """The operands that have one element type."""
        return self.operands

    @property
    def broadcast(self) -> Sequence[Value]:
        """The operands that may have rank 0, and then stand for every element."""
        return ()

    def result_element(self, element: Type) -> Type:
        return element

    def verify(self) -> None:
        element = element_type(self.alike[0].type)
        if any(element_type(value.type) is not element for value in self.alike):
            raise self.error("requires the same element type for its operands")
        if category_of(element) not in (*self.categories, None):
            raise self.error(f"takes {' or '.join(self.categories)} elements, but got '{element}'")
        if self.result.type.element is not (wanted := self.result_element(element)):
            raise self.error(f"expects its result to have '{wanted}' elements, but got '{self.result.type}'")
        whole = [use.value for use in self.operand_uses if use.value.rank or use.value not in self.broadcast]
        self.require_same_shape("its operands and its result", [*whole, self.result])


class UnaryOp(ElementwiseOp):
    operand: Operand[Tensor]
    syntax = f"$operand {COMPACT_TYPE}"


class ApproximateOp(UnaryOp):
    result_accuracy: OptionalAttr[Attribute] = default(
        OpaqueAttr("stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>")
    )


class ToRealOp(UnaryOp):
    def result_element(self, element: Type) -> Type:
        return scalar_type(element)


class BinaryOp(ElementwiseOp):
    lhs: Operand[Tensor]
    rhs: Operand[Tensor]
    syntax = f"$lhs `,` $rhs {COMPACT_TYPE}"


class CommutativeOp(BinaryOp, Commutative):
    pass


_FUNCTIONS: dict[str, tuple[type[ElementwiseOp], tuple[Category, ...], str]] = {
    "abs": (ToRealOp, _SIGNED, "The magnitude."),
    "add": (CommutativeOp, _ALL, "The sum; for booleans, `or`."),
    "and": (CommutativeOp, _BITS, "The bits that both have."),
    "atan2": (BinaryOp, _INEXACT, "The angle of the point (rhs, lhs)."),
    "cbrt": (ApproximateOp, _INEXACT, "The cube root."),
    "ceil": (UnaryOp, _FLOATS, "Rounds up."),
    "cosine": (ApproximateOp, _INEXACT, "The cosine."),
    "count_leading_zeros": (UnaryOp, _INTEGERS, "The number of zeros above the highest one."),
    "divide": (BinaryOp, _NUMBERS, "The quotient. Integers round toward zero, and by zero give all ones."),
    "exponential": (ApproximateOp, _INEXACT, "e ** x."),
    "exponential_minus_one": (ApproximateOp, _INEXACT, "e ** x - 1."),
    "floor": (UnaryOp, _FLOATS, "Rounds down."),
    "imag": (ToRealOp, _INEXACT, "The imaginary part."),
    "log": (ApproximateOp, _INEXACT, "The natural logarithm."),
    "log_plus_one": (ApproximateOp, _INEXACT, "log(1 + x)."),
    "logistic": (ApproximateOp, _INEXACT, "1 / (1 + e ** -x)."),
    "maximum": (CommutativeOp, _ALL, "The larger, or NaN. Complex numbers compare by their real parts first."),
    "minimum": (CommutativeOp, _ALL, "The smaller, or NaN. Complex numbers compare by their real parts first."),
    "multiply": (CommutativeOp, _ALL, "The product; for booleans, `and`."),
    "negate": (UnaryOp, _NUMBERS, "-x."),
    "not": (UnaryOp, _BITS, "Flips every bit."),
    "or": (CommutativeOp, _BITS, "The bits that either has."),
    "popcnt": (UnaryOp, _INTEGERS, "The number of bits that are set."),
    "power": (BinaryOp, _NUMBERS, "lhs ** rhs. Integers round toward zero."),
    "real": (ToRealOp, _INEXACT, "The real part."),
    "remainder": (BinaryOp, (*_INTEGERS, "float"), "What `divide` leaves, with the sign of lhs."),
    "round_nearest_afz": (UnaryOp, _FLOATS, "Rounds to the nearest whole number, and ties away from zero."),
    "round_nearest_even": (UnaryOp, _FLOATS, "Rounds to the nearest whole number, and ties to even."),
    "rsqrt": (ApproximateOp, _INEXACT, "1 / sqrt(x)."),
    "shift_left": (BinaryOp, _INTEGERS, "Shifts left. Any amount is allowed."),
    "shift_right_arithmetic": (BinaryOp, _INTEGERS, "Shifts right, and repeats the top bit. Any amount is allowed."),
    "shift_right_logical": (BinaryOp, _INTEGERS, "Shifts right, and fills with zeros. Any amount is allowed."),
    "sign": (UnaryOp, _SIGNED, "x / abs(x), or x if that is zero."),
    "sine": (ApproximateOp, _INEXACT, "The sine."),
    "sqrt": (ApproximateOp, _INEXACT, "The square root."),
    "subtract": (BinaryOp, _NUMBERS, "The difference."),
    "tan": (ApproximateOp, _INEXACT, "The tangent."),
    "tanh": (ApproximateOp, _INEXACT, "The hyperbolic tangent."),
    "xor": (CommutativeOp, _BITS, "The bits that just one has."),
}
for _name, (_base, _categories, _meaning) in _FUNCTIONS.items():
    family(_base, f"stablehlo.{_name}", categories=_categories, __doc__=_meaning)


class IsFiniteOp(UnaryOp, name="stablehlo.is_finite"):
    """Whether it is neither infinite nor NaN."""

    categories = _FLOATS
    syntax = f"$operand {SIGNATURE}"

    def result_element(self, element: Type) -> Type:
        return I1


class ConvertOp(UnaryOp, name="stablehlo.convert"):
    """The same number in another type. A float saturates at the ends of an integer type, where NaN is zero."""

    def result_element(self, element: Type) -> Type:
        return self.result.type.element


class ComplexOp(BinaryOp, name="stablehlo.complex"):
    """lhs + rhs * i."""

    categories = _FLOATS
    syntax = "$lhs `,` $rhs attr-dict `:` custom<complex_type>"

    def result_element(self, element: Type) -> Type:
        return ComplexType(element)

    @classmethod
    def parse_complex_type(cls, state: OpState, type: Type) -> None:
        if isinstance(type, RankedTensorType):
            type = FunctionType((type.replace(element=scalar_type(type.element)),) * 2, (type,))
        cls.parse_signature(state, type)

    def print_complex_type(self, printer: Printer) -> str:
        is_implied = set(self.operand_types) == {self.result.type.replace(element=self.lhs.type.element)}
        return printer.show(self.result.type) if is_implied else self.print_signature(printer)


class CompareOp(BinaryOp, name="stablehlo.compare"):
    """Whether lhs stands to rhs as the direction says. TOTALORDER orders the zeros and the NaNs too."""

    comparison_direction: Attr[Direction]
    compare_type: OptionalAttr[ComparisonType] = optional()
    syntax = f"$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? {SIGNATURE}"

    def result_element(self, element: Type) -> Type:
        return I1


class SelectOp(ElementwiseOp, name="stablehlo.select"):
    """`on_true` where `pred` holds, and elsewhere `on_false`."""

    pred: Operand[Tensor]
    on_true: Operand[Tensor]
    on_false: Operand[Tensor]
    syntax = "$pred `,` $on_true `,` $on_false attr-dict `:` custom<select_types>"

    @property
    def alike(self) -> Sequence[Value]:
        return self.on_true, self.on_false

    @property
    def broadcast(self) -> Sequence[Value]:
        return () if self.pred in self.alike else (self.pred,)

    @classmethod
    def parse_select_types(cls, state: OpState, first: Type, chosen: Type | None) -> None:
        cls.parse_signature(state, FunctionType((first, chosen, chosen), (chosen,)) if chosen else first)

    def print_select_types(self, printer: Printer) -> str:
        is_implied = self.on_true.type is self.on_false.type is self.result.type
        return printer.types_of([self.pred, self.result]) if is_implied else self.print_signature(printer)

    def verify(self) -> None:
        self.require(self.pred.type.element is I1, f"expects a predicate of 'i1' elements, but got '{self.pred.type}'")


class ClampOp(ElementwiseOp, name="stablehlo.clamp"):
    """minimum(maximum(operand, min), max)."""

    min: Operand[Tensor]
    operand: Operand[Tensor]
    max: Operand[Tensor]
    syntax = f"$min `,` $operand `,` $max {COMPACT_TYPE}"

    @property
    def broadcast(self) -> Sequence[Value]:
        return [bound for bound in (self.min, self.max) if bound is not self.operand]


class ReducePrecisionOp(UnaryOp, name="stablehlo.reduce_precision"):
    """Rounds as a float format without subnormal numbers would."""

    exponent_bits: Attr[Annotated[int, integer_that(I32, "whose value is positive", lambda bits: bits > 0)]]
    mantissa_bits: Attr[Annotated[int, integer_that(I32, "whose value is non-negative", lambda bits: bits >= 0)]]
    categories = _FLOATS
    syntax = f"$operand `,` `format` `=` custom<float_format>($exponent_bits, $mantissa_bits) {COMPACT_TYPE}"

    @classmethod
    def parse_float_format(cls, state: OpState, exponent: str, mantissa: str, word: str) -> None:
        if not (found := re.fullmatch(r"e(\d{1,9})m(\d{1,9})", word)):
            raise state.error(f"expected a format such as e5m10, but found '{word}'")
        state.set(exponent, int(found[1]))
        state.set(mantissa, int(found[2]))

    def print_float_format(self, printer: Printer, *fields: str) -> str:
        return f"e{self.exponent_bits}m{self.mantissa_bits}"


class BitcastConvertOp(HloOp, Pure, name="stablehlo.bitcast_convert"):
    """The same bits as other elements. The narrower ones fill an extra last dimension, lowest bits first."""

    operand: Operand[Tensor]
    result: Result[Tensor]
    syntax = f"$operand {SIGNATURE}"

    def verify(self) -> None:
        types = self.operand.type, self.result.type
        if None in (categories := list(map(category_of, types))):
            return
        self.require(categories.count("complex") != 1, "cannot convert between real and complex types")
        narrow, wide = sorted(types, key=lambda type: bit_width(type.element))
        parts, rest = divmod(bit_width(wide.element), max(bit_width(narrow.element), 1))
        self.require(not rest, f"cannot split '{wide.element}' into elements of '{narrow.element}'")
        shape = wide.shape if parts == 1 else (*wide.shape, parts)
        self.require_types("its narrower tensor", [narrow], [narrow.replace(shape=shape)])
