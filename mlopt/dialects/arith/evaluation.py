"""Computing with constants at compile time, for the folds of arith, math and index.

A kernel maps the bits of one element of each operand to the bits of the result, or to None if it must not fold.
"""

import math
import operator
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

from mlopt.dialects.ub.ops import POISON
from mlopt.interfaces import constant_of, width_of
from mlopt.interfaces.views import uniform_constant
from mlopt.ir import (
    INDEX,
    Attribute,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    RankedType,
    ShapedType,
    Type,
    Value,
    element_type,
)
from mlopt.ir.attributes import to_signed

Kernel = Callable[..., int | None]


def constant_from_bits(type: Type, elements: Sequence[int]) -> Attribute | None:
    """A scalar, splat or dense constant. A type of unknown shape has none."""
    if isinstance(type, ShapedType):
        if isinstance(type, RankedType) and type.has_static_shape:
            return DenseElementsAttr.of_bits(type, elements)
        return None
    if isinstance(type, FloatType):
        return FloatAttr(elements[0], type)
    assert isinstance(type, IntegerType | IndexType)
    return IntegerAttr(elements[0], type)


def splat(type: Type, bits: int) -> Attribute | None:
    return constant_from_bits(type, [bits])


def splat_bits(value: Value) -> int | None:
    """The bits of a scalar constant, or of every element of a splat."""
    attr = uniform_constant(value)
    return _on_target([attr.bits], value)[0] if isinstance(attr, IntegerAttr | FloatAttr) else None


def _on_target(elements: Sequence[int], value: Value) -> Sequence[int]:
    """The bits of constants in the width that the data layout gives the elements of `value`."""
    if element_type(value.type) is not INDEX or (width := width_of(value)) == INDEX.width:
        return elements
    return [to_signed(bits, INDEX.width) % (1 << width) for bits in elements]


def _constant_for(value: Value, elements: Sequence[int]) -> Attribute | None:
    """The inverse of `_on_target`. An index that needs more than 64 bits has no constant."""
    if element_type(value.type) is INDEX and (width := width_of(value)) != INDEX.width:
        elements = [to_signed(bits, width) for bits in elements]
        if any(number != to_signed(number, INDEX.width) for number in elements):
            return None
    return constant_from_bits(value.type, elements)


def splat_float(value: Value) -> float | None:
    bits = splat_bits(value)
    return None if bits is None else exact_float(bits, float_type(value))


def float_type(value: Value) -> FloatType:
    element = element_type(value.type)
    assert isinstance(element, FloatType)
    return element


def is_all_ones(value: Value) -> bool:
    bits = splat_bits(value)
    return bits is not None and bits == (1 << width_of(value)) - 1


def fold_elements(op: Operation, kernel: Kernel, result: int = 0) -> Attribute | None:
    """A result of an elementwise op whose operands are constants. Poison spreads, and splats stay splats."""
    attrs = [constant_of(use.value) for use in op.operand_uses]
    if POISON in attrs:
        return POISON
    if None in attrs:
        return None
    columns: list[Sequence[int]] = []
    for attr, use in zip(attrs, op.operand_uses, strict=True):
        if isinstance(attr, IntegerAttr | FloatAttr):
            columns.append(_on_target([attr.bits], use.value))
        elif isinstance(attr, DenseElementsAttr):
            columns.append(_on_target(attr.bits(), use.value))
        else:
            return None
    count = max(map(len, columns))
    elements = []
    for row in zip(*(repeat(column[0], count) if len(column) == 1 else column for column in columns), strict=False):
        if (bits := kernel(*row)) is None:
            return None
        elements.append(bits)
    return _constant_for(op.results[result], elements)


class IntegerFunction(NamedTuple):
    """A function on unbounded integers, and how its operands are read."""

    compute: Callable[..., int | None]
    signed: bool = False
    is_defined: Callable[[int, int, int], bool] | None = None
    """Takes both operands and their width."""

    def __call__(self, width: int, *operands: int) -> int | None:
        """The result, wrapped to `width` bits like the operands."""
        modulus = 1 << width
        numbers = [to_signed(bits, width) if self.signed else bits % modulus for bits in operands]
        if self.is_defined and not self.is_defined(numbers[0], numbers[1], width):
            return None
        result = self.compute(*numbers)
        return None if result is None else result % modulus


def _has_quotient(a: int, b: int, width: int) -> bool:
    return b != 0 and (b != -1 or a != -(1 << width >> 1))


def _has_remainder(a: int, b: int, width: int) -> bool:
    return b != 0


def _is_shift(a: int, b: int, width: int) -> bool:
    return 0 <= b < width


def _ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def _trunc_div(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else _ceil_div(a, b)


INTEGER_FUNCTIONS = {
    "add": IntegerFunction(operator.add),
    "sub": IntegerFunction(operator.sub),
    "mul": IntegerFunction(operator.mul),
    "and": IntegerFunction(operator.and_),
    "or": IntegerFunction(operator.or_),
    "xor": IntegerFunction(operator.xor),
    "maxs": IntegerFunction(max, signed=True),
    "maxu": IntegerFunction(max),
    "mins": IntegerFunction(min, signed=True),
    "minu": IntegerFunction(min),
    "divs": IntegerFunction(_trunc_div, True, _has_quotient),
    "divu": IntegerFunction(operator.floordiv, False, _has_quotient),
    "ceildivs": IntegerFunction(_ceil_div, True, _has_quotient),
    "ceildivu": IntegerFunction(_ceil_div, False, _has_quotient),
    "floordivs": IntegerFunction(operator.floordiv, True, _has_quotient),
    "rems": IntegerFunction(lambda a, b: a - b * _trunc_div(a, b), True, _has_remainder),
    "remu": IntegerFunction(operator.mod, False, _has_remainder),
    "shl": IntegerFunction(operator.lshift, False, _is_shift),
    "shrs": IntegerFunction(operator.rshift, True, _is_shift),
    "shru": IntegerFunction(operator.rshift, False, _is_shift),
}
"""By the name of the index op. That of the arith op has an `i` at the end."""

RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge,
}  # fmt: skip
"""By the last two letters of a predicate."""


def comparison(predicate: str) -> IntegerFunction:
    return IntegerFunction(RELATIONS[predicate[-2:]], signed=predicate.startswith("s"))


def holds_for_equals(predicate: str) -> bool:
    return RELATIONS[predicate[-2:]](0, 0)


def fold_integers(op: Operation, function: IntegerFunction, result: int = 0) -> Attribute | None:
    return fold_elements(op, lambda *bits: function(width_of(op.operand_uses[0].value), *bits), result)


def exact_float(bits: int, type: FloatType) -> float | None:
    """None for a number of a wide type that a Python float cannot hold."""
    number = type.format.decode(bits)
    return number if type.width <= 64 or math.isnan(number) or type.format.encode(number) == bits else None


def fold_floats(op: Operation, compute: Callable[..., float | None], is_exact: bool = False) -> Attribute | None:
    """Compute in double precision, then round: for arithmetic in narrower types that equals rounding once.

    Wider types fold only if `compute` `is_exact`. A NaN result is the first NaN operand, if there is one.
    """

    def kernel(*operands: int) -> int | None:
        type = float_type(op.results[0])
        numbers = [number for bits in operands if (number := exact_float(bits, type)) is not None]
        if len(numbers) < len(operands) or (type.width > 64 and not is_exact):
            return None
        if (result := compute(*numbers)) is None:
            return None
        if type.format.special == "finite" and not math.isfinite(result):
            return None
        if math.isnan(result):
            nans = (bits for bits, number in zip(operands, numbers, strict=True) if math.isnan(number))
            return next(nans, type.format.encode(math.nan))
        return type.format.encode(result) if type.format.signed or result > 0 else None

    return fold_elements(op, kernel)
