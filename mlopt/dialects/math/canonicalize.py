"""Canonicalization of the math dialect: folds of constants."""

import math
from collections.abc import Callable

from mlopt.dialects.arith.evaluation import (
    IntegerFunction,
    exact_float,
    float_type,
    fold_elements,
    fold_floats,
    fold_integers,
)
from mlopt.dialects.arith.ops import FloatBinaryOp, FloatUnaryOp
from mlopt.dialects.math import ops
from mlopt.interfaces import width_of
from mlopt.ir import FloatType
from mlopt.rewrite import Folded, add_fold, folder


def _logarithm(log: Callable[[float], float], pole: float = 0.0) -> Callable[[float], float | None]:
    def compute(x: float) -> float | None:
        if math.copysign(1, x - pole) < 0:
            return None
        return -math.inf if x == pole else log(x)

    return compute


def _to_whole(round: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(round(x), x) if math.isfinite(x) else x


def _round_half_away(x: float) -> int:
    fraction, whole = math.modf(abs(x))
    return int(whole) + (fraction >= 0.5)


_LIBRARY_FUNCTIONS: dict[type, Callable[..., float | None]] = {
    ops.AcosOp: math.acos,
    ops.AcoshOp: math.acosh,
    ops.AsinOp: math.asin,
    ops.AsinhOp: math.asinh,
    ops.AtanOp: math.atan,
    ops.AtanhOp: math.atanh,
    ops.Atan2Op: lambda y, x: math.atan2(y, x) if y or x else None,
    ops.CosOp: math.cos,
    ops.CoshOp: math.cosh,
    ops.ErfOp: math.erf,
    ops.ErfcOp: math.erfc,
    ops.ExpOp: math.exp,
    ops.Exp2Op: math.exp2,
    ops.ExpM1Op: math.expm1,
    ops.LogOp: _logarithm(math.log),
    ops.Log10Op: _logarithm(math.log10),
    ops.Log1pOp: _logarithm(math.log1p, pole=-1.0),
    ops.Log2Op: _logarithm(math.log2),
    ops.PowFOp: math.pow,
    ops.RoundOp: _to_whole(_round_half_away),
    ops.SinOp: math.sin,
    ops.SinhOp: math.sinh,
    ops.SqrtOp: lambda x: math.sqrt(x) if math.copysign(1, x) > 0 else None,
    ops.TanOp: math.tan,
    ops.TanhOp: math.tanh,
    ops.TruncOp: _to_whole(math.trunc),
}


def fold_library_function(op: FloatUnaryOp | FloatBinaryOp) -> Folded:
    """Only f32 and f64 fold. What is out of range or outside the domain is left to the target's library."""
    if width_of(op.result) not in (32, 64):
        return None
    try:
        return fold_floats(op, _LIBRARY_FUNCTIONS[type(op)])
    except (ValueError, OverflowError):
        return None


add_fold(_LIBRARY_FUNCTIONS, fold_library_function)


_ROUNDINGS: dict[type, Callable[[float], int]] = {
    ops.CeilOp: math.ceil,
    ops.FloorOp: math.floor,
    ops.RoundEvenOp: round,
}


@folder
def fold_rounding(op: ops.CeilOp | ops.FloorOp | ops.RoundEvenOp) -> Folded:
    return fold_floats(op, _to_whole(_ROUNDINGS[type(op)]), is_exact=True)


@folder
def fold_sign(op: ops.AbsFOp | ops.CopySignOp) -> Folded:
    format = float_type(op.result).format

    def kernel(bits: int, signed: int = 0) -> int:
        magnitude = bits & ~format.sign_bit
        has_sign = magnitude or format.special != "nan_negative_zero"
        return magnitude | signed & format.sign_bit if has_sign else bits

    return fold_elements(op, kernel)


def _is_normal(x: float, type: FloatType) -> bool:
    return math.isfinite(x) and x != 0 and math.frexp(x)[1] > (type.format.mantissa_bits > 0) - type.format.bias


_CLASSES: dict[type, Callable[[float, FloatType], bool]] = {
    ops.IsFiniteOp: lambda x, _: math.isfinite(x),
    ops.IsInfOp: lambda x, _: math.isinf(x),
    ops.IsNaNOp: lambda x, _: math.isnan(x),
    ops.IsNormalOp: _is_normal,
}


@folder
def fold_classification(op: ops.ClassificationOp) -> Folded:
    def kernel(bits: int) -> int | None:
        number = exact_float(bits, source := float_type(op.operand))
        return None if number is None else _CLASSES[type(op)](number, source)

    return fold_elements(op, kernel)


_BIT_COUNTS: dict[type, Callable[[int, int], int]] = {
    ops.CountLeadingZerosOp: lambda bits, width: width - bits.bit_length(),
    ops.CountTrailingZerosOp: lambda bits, width: (bits & -bits).bit_length() - 1 if bits else width,
    ops.CtPopOp: lambda bits, _: bits.bit_count(),
}


@folder
def fold_bit_count(op: ops.CountLeadingZerosOp | ops.CountTrailingZerosOp | ops.CtPopOp) -> Folded:
    return fold_elements(op, lambda bits: _BIT_COUNTS[type(op)](bits, width_of(op.operand)))


@folder
def fold_magnitude(op: ops.AbsIOp) -> Folded:
    return fold_integers(op, IntegerFunction(abs, signed=True))


@folder
def fold_integer_power(op: ops.IPowIOp) -> Folded:
    def power(base: int, exponent: int) -> int | None:
        if exponent >= 0 or abs(base) == 1:
            return pow(base, abs(exponent), 1 << width_of(op.result))
        return 0 if base else None

    return fold_integers(op, IntegerFunction(power, signed=True))
