"""Rounding once, where NumPy would round twice or only to nearest.

A number that is first rounded *to odd*, in a format with at least two more digits, then rounds to nearest as if in one
step: its last digit remembers that it was inexact, so it never looks like a tie.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DIGITS = 53


def to_odd(nearest: NDArray[Any], error: NDArray[Any]) -> NDArray[Any]:
    """`nearest + error` rounded to odd, in the dtype of `nearest`."""
    is_even = nearest.view(f"u{nearest.dtype.itemsize}") % 2 == 0
    neighbour = np.nextafter(nearest, np.copysign(np.inf, error).astype(nearest.dtype))
    return np.where(is_even & (abs(error) > 0), neighbour, nearest)


def odd_single(doubles: NDArray[Any]) -> NDArray[Any]:
    """f64 numbers rounded to odd in f32."""
    nearest = doubles.astype(np.float32)
    return to_odd(nearest, doubles - nearest)


def as_doubles(array: NDArray[Any], is_final: bool) -> NDArray[Any]:
    """Numbers in f64. Long integers are rounded to nearest if that `is_final`, and else to odd."""
    if not array.dtype.hasobject:
        doubles = array.astype(np.float64, copy=False)
        if is_final or array.dtype.kind not in "iu" or np.all(abs(doubles) < 2**_DIGITS):
            return doubles

    def convert(number: float) -> float:
        if not isinstance(number, int):
            return number
        dropped = 0 if is_final else max(number.bit_length() - _DIGITS, 0)
        kept, rest = divmod(number, 1 << dropped)
        return _quotient((kept | bool(rest)) << dropped, 1)

    return np.asarray(np.frompyfunc(convert, 1, 1)(array.astype(object)), np.float64)


def _quotient(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def fused_multiply_add(a: NDArray[Any], b: NDArray[Any], c: NDArray[Any]) -> NDArray[Any]:
    """`a * b + c` in f64: rounded to nearest for operands of that type, and to odd for narrower ones."""
    if a.dtype == np.float64:
        return np.asarray(np.frompyfunc(_fused_double, 3, 1)(a, b, c), np.float64)
    # The product is exact, and Knuth's two-sum recovers what the sum loses.
    product, addend = a.astype(np.float64) * b.astype(np.float64), c.astype(np.float64)
    total = product + addend
    added = total - product
    return to_odd(total, (product - (total - added)) + (addend - added))


def _fused_double(a: float, b: float, c: float) -> float:
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    (a_top, a_bottom), (b_top, b_bottom), (c_top, c_bottom) = (number.as_integer_ratio() for number in (a, b, c))
    return _quotient(a_top * b_top * c_bottom + c_top * a_bottom * b_bottom, a_bottom * b_bottom * c_bottom)


def round_half_away(a: NDArray[Any]) -> Any:
    whole = np.trunc(a)
    return np.where(abs(a - whole) >= 0.5, whole + np.sign(a), whole)


# For each mode: how it rounds to a whole number, and whether overflow stops at the least and at the greatest number.
_MODES: dict[str, tuple[Callable[..., Any], bool, bool]] = {
    "downward": (np.floor, False, True),
    "upward": (np.ceil, True, False),
    "toward_zero": (np.trunc, True, True),
    "to_nearest_away": (round_half_away, False, False),
}


def rounded(doubles: NDArray[Any], dtype: np.dtype[Any], mode: str | None) -> NDArray[Any]:
    """f64 numbers whose nearest in `dtype` are `doubles` rounded in this mode."""
    if mode is None or mode == "to_nearest_even":
        return doubles
    import ml_dtypes

    limits_of: Callable[[np.dtype[Any]], np.finfo[Any]] = ml_dtypes.finfo
    limits, (to_whole, stops_below, stops_above) = limits_of(dtype), _MODES[mode]
    last_place = np.ldexp(1.0, np.maximum(np.frexp(doubles)[1] - 1, limits.minexp) - limits.nmant)
    low, high = float(limits.min) if stops_below else -np.inf, float(limits.max) if stops_above else np.inf
    return np.where(np.isfinite(doubles), np.clip(to_whole(doubles / last_place) * last_place, low, high), doubles)
