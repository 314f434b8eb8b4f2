"""The elementwise ops. A table for each sort of element gives what differs from NumPy's function of that name."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.ops import Category, category_of
from mlopt.dialects.stablehlo.semantics.arrays import checked_shape, converted, read, read_all, widened
from mlopt.interp import Array, Data, Machine, Numbers, Runtime, Unrunnable, numbers_of, require_same_shape, semantics
from mlopt.interp.kernels import ORDERS, integer_power
from mlopt.interp.rounding import round_half_away
from mlopt.ir import FloatType, Type, bit_width, element_type
from mlopt.ir.elements import scalar_type

Functions = dict[str, Callable[..., Any]]


def _complex(real: Array, imaginary: Array) -> Array:
    """Arithmetic would turn an infinite part into two NaNs."""
    return np.stack(np.broadcast_arrays(real, imaginary), -1).view(np.complex128)[..., 0]


def _precedes(a: Array, b: Array) -> Any:
    return np.where(a.real == b.real, a.imag < b.imag, a.real < b.real)


def _complex_power(a: Array, b: Array) -> Any:
    return np.where(b == 0, 1, np.power(a, b))


# fmt: off
_ANY: Functions = {
    "abs": np.abs, "add": np.add, "and": np.bitwise_and, "ceil": np.ceil, "complex": _complex, "cosine": np.cos,
    "divide": np.divide, "exponential": np.exp, "exponential_minus_one": np.expm1, "floor": np.floor, "imag": np.imag,
    "is_finite": np.isfinite, "log": np.log, "log_plus_one": np.log1p, "maximum": np.maximum, "minimum": np.minimum,
    "multiply": np.multiply, "negate": np.negative, "not": np.invert, "or": np.bitwise_or, "real": np.real,
    "round_nearest_afz": round_half_away, "round_nearest_even": np.rint, "sign": np.sign, "sine": np.sin,
    "sqrt": np.sqrt, "subtract": np.subtract, "tan": np.tan, "tanh": np.tanh, "xor": np.bitwise_xor,
    "logistic": lambda a: 1 / (1 + np.exp(-a)),
    "rsqrt": lambda a: 1 / np.sqrt(a),
}
_FLOAT: Functions = {
    "atan2": np.arctan2, "cbrt": np.cbrt, "power": np.power, "remainder": np.fmod,
    "maximum": lambda a, b: np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b)),
    "minimum": lambda a, b: np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b)),
    "sign": lambda a: np.where(a == 0, a, np.sign(a)),
}
_COMPLEX: Functions = {
    "power": _complex_power,
    "atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)),
    "cbrt": lambda a: np.cbrt(abs(a)) * np.exp(1j * np.angle(a) / 3),
    "maximum": lambda a, b: np.where(_precedes(b, a), a, b),
    "minimum": lambda a, b: np.where(_precedes(a, b), a, b),
    "sign": lambda a: np.where(a == 0, a, a / abs(a)),
}
# fmt: on


def _quotient(numbers: Numbers, a: Array, b: Array) -> Any:
    divisor = np.where(b == 0, np.ones_like(b), b)
    return np.where(b == 0, ~np.zeros_like(a), (a - np.fmod(a, divisor)) // divisor)


def _logical_shift(shift: Callable[[Array, Array], Any]) -> Callable[..., Any]:
    """NumPy gives zero for a shift by the width of its type or more."""
    return lambda numbers, a, b: shift(numbers.unsigned(a), numbers.unsigned(b))


def _arithmetic_shift(numbers: Numbers, a: Array, b: Array) -> Any:
    return numbers.signed(a) >> np.minimum(numbers.unsigned(b), numbers.width - 1).astype(np.int8)


def _leading_zeros(numbers: Numbers, a: Array) -> Any:
    return sum(numbers.unsigned(a) >> shift == 0 for shift in range(numbers.width))


_INTEGER: Functions = {
    "count_leading_zeros": _leading_zeros,
    "divide": _quotient,
    "popcnt": lambda numbers, a: sum(a >> shift & 1 for shift in range(numbers.width)),
    "power": integer_power,
    "remainder": lambda numbers, a, b: np.where(b == 0, a, np.fmod(a, b)),
    "shift_left": _logical_shift(np.left_shift),
    "shift_right_arithmetic": _arithmetic_shift,
    "shift_right_logical": _logical_shift(np.right_shift),
}
"""These also take the `Numbers` of their operands."""

_INEXACT: dict[Category | None, Functions] = {"float": _FLOAT, "complex": _COMPLEX}


def _apply(function: str, type: Type, *arrays: Array) -> Any:
    if (category := category_of(type)) is None:
        raise Unrunnable(f"cannot compute with '{type}'")
    if category not in _INEXACT and function in _INTEGER:
        return _INTEGER[function](numbers_of(type), *arrays)
    compute = _INEXACT.get(category, {}).get(function) or _ANY[function]
    return compute(*(widened(array, type) for array in arrays))


def _operands(op: ops.ElementwiseOp, run: Machine) -> list[Array]:
    """An operand of rank 0 may hold many lanes, if the op is in the region of another."""
    arrays = read_all(run, op.operands)
    shapes = [array.shape for array, value in zip(arrays, op.operands, strict=True) if value.rank]
    for shape in shapes:
        require_same_shape("the operands", checked_shape(shapes[0]), shape)
    return arrays


@semantics
def constant(op: ops.ConstantOp, run: Machine) -> Data:
    return run.constant(op.value)


@semantics
def elementwise(op: ops.ElementwiseOp, run: Machine) -> Data:
    return Data(numbers_of(op.result.type).wrap(_apply(op.function, op.operand_types[0], *_operands(op, run))))


@semantics
def select(op: ops.SelectOp, run: Machine) -> Data:
    return Data(np.where(*_operands(op, run)))


@semantics
def clamp(op: ops.ClampOp, run: Machine) -> Data:
    (low, operand, high), type = _operands(op, run), op.result.type
    return Data(numbers_of(type).wrap(_apply("minimum", type, _apply("maximum", type, operand, low), high)))


@semantics
def convert(op: ops.ConvertOp, run: Machine) -> Data:
    return Data(converted(_operands(op, run)[0], op.operand.type, op.result.type))


def total_order(array: Array, type: Type) -> Array:
    """Unsigned integers that are ordered as the elements are, from a negative NaN up to a positive one."""
    numbers, category = numbers_of(type), category_of(type)
    bits, top = numbers.unsigned(array).astype(np.uint64), np.uint64(1 << numbers.width - 1)
    if category == "float":
        return np.where(bits >= top, top - np.uint64(1) - (bits ^ top), bits | top)
    return bits ^ top if category == "signed" else bits


@semantics
def compare(op: ops.CompareOp, run: Machine) -> Data:
    type, holds = op.lhs.type, ORDERS[op.comparison_direction.lower()]
    is_total = op.compare_type == "TOTALORDER" and category_of(type) == "float"
    a, b = ((total_order if is_total else widened)(array, type) for array in _operands(op, run))
    if category_of(type) == "complex":
        return Data(np.where(a.real == b.real, holds(a.imag, b.imag), holds(a.real, b.real)))
    return Data(np.asarray(holds(a, b)))


@semantics
def reduce_precision(op: ops.ReducePrecisionOp, run: Machine) -> Data:
    element = element_type(op.operand.type)
    assert isinstance(element, FloatType)
    own, value = element.format, widened(read(run, op.operand), element)
    if op.mantissa_bits < own.mantissa_bits:
        exponent = np.maximum(np.frexp(value)[1] - 1, 1 - own.bias)
        scaled = np.ldexp(value, op.mantissa_bits - exponent)
        # With no bit of the mantissa left, it is the exponent that a tie makes even.
        stays = (abs(scaled) == 1.5) & (op.mantissa_bits == 0) & ((exponent + own.bias) % 2 == 0)
        value = np.ldexp(np.where(stays, np.trunc(scaled), np.rint(scaled)), exponent - op.mantissa_bits)
    if op.exponent_bits < own.exponent_bits:
        top = 2 ** (op.exponent_bits - 1)
        value = np.where(abs(value) < np.ldexp(1.0, 2 - top), np.copysign(0, value), value)
        value = np.where(abs(value) >= np.ldexp(1.0, top), np.copysign(np.inf, value), value)
    return Data(numbers_of(element).wrap(value))


@semantics
def bitcast_convert(op: ops.BitcastConvertOp, run: Machine) -> Data:
    array, source, target = read(run, op.operand), op.operand.type.element, op.result.type.element
    old, new = bit_width(source), bit_width(target)
    shape = array.shape if old == new else array.shape[:-1] if old < new else (*array.shape, old // new)
    if source is not scalar_type(source):
        return Data(np.ascontiguousarray(array).view(numbers_of(target).dtype).reshape(shape))
    bits = numbers_of(source).unsigned(array).astype(np.uint64)
    shifts = np.arange(0, max(old, new), min(old, new), dtype=np.uint64)
    if old < new:
        bits = np.bitwise_or.reduce(bits << shifts, -1)
    elif old > new:
        bits = bits[..., None] >> shifts & np.uint64((1 << new) - 1)
    return Data(numbers_of(target).from_bits(bits))


@semantics
def batch_norm(op: ops.BatchNormOp, run: Machine) -> list[Runtime]:
    type = op.operand.type
    operand, *vectors = (widened(array, type) for array in read_all(run, op.operands))
    others = tuple(ops.other_dims(type.rank, [op.feature_index]))
    for vector in vectors:
        require_same_shape("the features", (operand.shape[op.feature_index],), vector.shape)
    moments = [operand.mean(others), operand.var(others)] if isinstance(op, ops.BatchNormTrainingOp) else []
    scale, offset, mean, variance = (np.expand_dims(vector, others) for vector in vectors + moments)
    output = (operand - mean) / np.sqrt(variance + op.epsilon.value) * scale + offset
    return [Data(numbers_of(type).wrap(array)) for array in (output, *moments)]
