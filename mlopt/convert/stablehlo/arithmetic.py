"""StableHLO's elementwise functions, on scalars. None may trap or give poison, whatever its operands."""

import operator
from collections.abc import Callable

from mlopt.convert.stablehlo.conversions import bits_of, convert, from_bits, ordered_key, widen
from mlopt.convert.stablehlo.scalars import Scalar
from mlopt.ir import I1, FloatType, IntegerType

Formula = Callable[..., Scalar]


def library(name: str) -> Formula:
    """The op of this name in the math or the complex dialect."""
    return lambda x, *others: x.function(name, *others)


def compare(x: Scalar, y: Scalar, relation: str, is_total: bool = False) -> Scalar:
    if x.category == "complex":
        real, other = x.real, y.real
        return real.equals(other).choose(x.imag.compare(relation, y.imag), real.compare(relation, other))
    return ordered_key(x).compare(relation, ordered_key(y)) if is_total else x.compare(relation, y)


def _extreme(operator: str, relation: str) -> Formula:
    return lambda x, y: compare(x, y, relation).choose(x, y) if x.category == "complex" else x.combine(operator, y)


def _safe_divisor(x: Scalar, y: Scalar) -> Scalar:
    """1 in place of 0, and in place of the -1 by which the least integer cannot be divided."""
    traps = y.equals(0)
    if x.category == "signed" and y.known in (None, -1):
        traps |= x.equals(1 << x.width - 1) & y.equals(-1)
    return traps.choose(1, y)


def _is_integer(x: Scalar) -> bool:
    return x.category not in ("float", "complex")


def _divide(x: Scalar, y: Scalar) -> Scalar:
    return y.equals(0).choose(-1, x / _safe_divisor(x, y)) if _is_integer(x) else x / y


def _remainder(x: Scalar, y: Scalar) -> Scalar:
    return y.equals(0).choose(x, x % _safe_divisor(x, y)) if _is_integer(x) else x % y


def _power(x: Scalar, y: Scalar) -> Scalar:
    if x.category == "float":
        return x.function("powf", y)
    if x.category == "complex":
        return y.apply("complex.eq", 0, type=I1).choose(1, x.function("pow", y))
    if x.category == "signed":
        # A negative power of 0 would trap. That of 2 is 0, as this one should be.
        return ((y < 0) & x.equals(0)).choose(2, x).function("ipowi", y)
    # `ipowi` would read a large exponent as negative. Powers repeat with a period that divides a quarter of the range.
    quarter = 1 << x.width - 2
    return x.function("ipowi", (y >= 2 * quarter).choose(y & quarter - 1 | quarter, y))


def _amount(y: Scalar) -> Scalar:
    return y.viewed_as(IntegerType(y.width, "u"))


def _logical_shift(name: str) -> Formula:
    return lambda x, y: (_amount(y) < x.width).choose(x.apply(name, y), 0)


def _sign(x: Scalar) -> Scalar:
    if x.category == "complex":
        return x.function("sign")
    if x.category == "float":
        return x.apply("arith.cmpf", 0, type=I1, predicate="one").choose(x.like(1).function("copysign", x), x)
    return x.combine("min", 1).combine("max", -1)


def _cube_root(x: Scalar) -> Scalar:
    if x.category == "float":
        return x.function("cbrt")
    size, angle = abs(x).function("cbrt"), x.imag.function("atan2", x.real) / 3
    return (size * angle.function("cos")).with_imag(size * angle.function("sin"))


def reduce_precision(x: Scalar, exponent_bits: int, mantissa_bits: int) -> Scalar:
    assert isinstance(x.type, FloatType)
    own, bits = x.type.format, bits_of(x)
    if (dropped := own.mantissa_bits - mantissa_bits) > 0:
        # Adding just under a half, and the last bit that stays, rounds ties to even.
        bits = (bits + (bits >> dropped & 1) + ((1 << dropped - 1) - 1)) & -(1 << dropped)
    if exponent_bits < own.exponent_bits:
        reach, all_ones = (1 << exponent_bits - 1) - 1, (1 << own.exponent_bits) - 1
        exponent, zero = bits >> own.mantissa_bits & all_ones, bits & own.sign_bit
        bits = (exponent <= own.bias - reach).choose(zero, bits)
        bits = (exponent > own.bias + reach).choose(zero | all_ones << own.mantissa_bits, bits)
    return x.compare("ne", x).choose(x, from_bits(bits, x.type))


# fmt: off
_LIBRARY_NAMES = {
    "atan2": "atan2", "ceil": "ceil", "cosine": "cos", "count_leading_zeros": "ctlz", "exponential": "exp",
    "exponential_minus_one": "expm1", "floor": "floor", "log": "log", "log_plus_one": "log1p", "popcnt": "ctpop",
    "round_nearest_afz": "round", "round_nearest_even": "roundeven", "rsqrt": "rsqrt", "sine": "sin", "sqrt": "sqrt",
    "tan": "tan", "tanh": "tanh",
}
FORMULAS: dict[str, Formula] = {
    **{function: library(name) for function, name in _LIBRARY_NAMES.items()},
    "abs": abs, "add": operator.add, "and": operator.and_, "cbrt": _cube_root, "complex": Scalar.with_imag,
    "divide": _divide, "multiply": operator.mul, "negate": operator.neg, "not": operator.invert, "or": operator.or_,
    "power": _power, "remainder": _remainder, "select": Scalar.choose, "sign": _sign, "subtract": operator.sub,
    "xor": operator.xor,
    "clamp": lambda low, x, high: FORMULAS["minimum"](FORMULAS["maximum"](x, low), high),
    "imag": lambda x: x.imag,
    "is_finite": lambda x: abs(widen(x)) < float("inf"),
    "logistic": lambda x: convert(1 / (1 + (-widen(x)).function("exp")), x.type),
    "maximum": _extreme("max", "gt"),
    "minimum": _extreme("min", "lt"),
    "real": lambda x: x.real,
    "shift_left": _logical_shift("arith.shli"),
    "shift_right_arithmetic": lambda x, y: x.apply("arith.shrsi", _amount(y).combine("min", x.width - 1)),
    "shift_right_logical": _logical_shift("arith.shrui"),
}
# fmt: on
