"""What the ops of the chlo dialect do."""

import math
from collections.abc import Callable
from itertools import dropwhile, groupby
from math import prod
from statistics import NormalDist
from typing import Any

import numpy as np

from mlopt.dialects.chlo.ops import FunctionOp, MinimumBroadcastShapesOp, TopKOp
from mlopt.interp import (
    Array,
    Data,
    Fault,
    Machine,
    Runtime,
    computed,
    index_data,
    numbers_of,
    require_same_shape,
    semantics,
)
from mlopt.interp.kernels import exact
from mlopt.ir import ComplexType, FloatType, IntegerType, element_type


@semantics
def minimum_broadcast_shapes(op: MinimumBroadcastShapesOp, run: Machine) -> list[Runtime]:
    shapes = [run.array(shape, "a size").tolist() for shape in op.shapes]
    rank = max(map(len, shapes))
    padded = ([1] * (rank - len(shape)) + shape for shape in shapes)
    columns = [column for column in zip(*padded, strict=True) if set(column) != {1}]
    if any(len(set(column) - {1}) > 1 for column in columns):
        return run.all(op.shapes)
    groups = [list(group) for _, group in groupby(columns, lambda column: [size == 1 for size in column])]
    merged = ([prod(column[at] for column in group) for group in groups] for at in range(len(shapes)))
    return [index_data(list(dropwhile(lambda size: size == 1, shape))) for shape in merged]


def _lgamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):
        return math.inf


def _erf_inv(y: float) -> float:
    size = abs(y)
    if not size < 1:
        return y * math.inf if size == 1 else math.nan
    if size < 1e-3:  # 1 - size would lose its digits.
        x = y * math.sqrt(math.pi) / 2
        return x + x**3 / 3 + 7 * x**5 / 30
    return math.copysign(NormalDist().inv_cdf((1 - size) / 2) / math.sqrt(2), y)


def _each(function: Callable[[float], float]) -> Callable[[Array], Any]:
    return np.vectorize(function, [float])


_TERMS = 100
"""This many terms of a series are summed one by one, which leaves a tail that a short expansion gets right."""


def _digamma(x: Array) -> Any:
    y = np.where(x < 0, 1 - x, x)
    far = y + _TERMS
    tail = np.log(far) - 1 / (2 * far) - 1 / (12 * far**2) + 1 / (120 * far**4) - 1 / (252 * far**6)
    value = tail - sum(1 / (y + k) for k in range(_TERMS))
    value = np.where(x < 0, value - np.pi / np.tan(np.pi * (x - np.rint(x))), value)
    return np.where((x <= 0) & (x == np.floor(x)), np.nan, value)


def _zeta(s: Array, q: Array) -> Any:
    far = q + _TERMS
    corrections = s / (12 * far) * (1 - (s + 1) * (s + 2) / (60 * far**2) * (1 - (s + 3) * (s + 4) / (42 * far**2)))
    value = sum((q + k) ** -s for k in range(_TERMS)) + far ** (1 - s) / (s - 1) + far**-s * (0.5 + corrections)
    value = np.where((q <= 0) & (q == np.floor(q)), np.where(s % 2 == 0, np.inf, np.nan), value)
    return np.where(s == 1, np.inf, np.where((s < 1) | ((q <= 0) & (s != np.floor(s))), np.nan, value))


def _polygamma(n: Array, x: Array) -> Any:
    value = np.where(n == 0, _digamma(x), (-1.0) ** (n + 1) * np.exp(_each(_lgamma)(n + 1)) * _zeta(n + 1, x))
    return np.where((n < 0) | (n != np.floor(n)), np.nan, value)


def _bessel_i1e(x: Array) -> Any:
    """x / pi times the integral of exp(abs(x) (cos t - 1)) sin(t) ** 2, over the part of [0, pi] where it counts."""
    step = np.minimum(np.pi, 14 / np.sqrt(abs(x))) / _TERMS
    angles = (step * k for k in range(_TERMS))
    area = step * sum(x * np.sin(t) ** 2 * np.exp(-2 * abs(x) * np.sin(t / 2) ** 2) for t in angles)
    return np.where(np.isinf(x), 0, area / np.pi)


# fmt: off
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "acos": np.arccos, "acosh": np.arccosh, "asin": np.arcsin, "asinh": np.arcsinh, "atan": np.arctan,
    "atanh": np.arctanh, "bessel_i1e": _bessel_i1e, "conj": np.conj, "cosh": np.cosh, "digamma": _digamma,
    "erf": _each(math.erf), "erf_inv": _each(_erf_inv), "erfc": _each(math.erfc), "is_inf": np.isinf,
    "is_neg_inf": np.isneginf, "is_pos_inf": np.isposinf, "lgamma": _each(_lgamma), "polygamma": _polygamma,
    "sinh": np.sinh, "square": np.square, "tan": np.tan, "zeta": _zeta,
}
# fmt: on


@semantics
def function(op: FunctionOp, run: Machine) -> Data:
    operands, element = [run.data(value) for value in op.operands], element_type(op.operands[0].type)
    first, last = np.asarray(operands[0].array), np.asarray(operands[-1].array)
    if getattr(op.result.type, "rank", None) != 0:
        require_same_shape("the operands", first.shape, last.shape)
    if isinstance(element, IntegerType):
        result = ((exact(first) * exact(last)) >> (element.width if op.function == "mulhi" else 0))[..., 0]
    elif op.function == "next_after":
        result = np.where(first == last, last, np.nextafter(first, last))
    else:
        wide = complex if isinstance(element, ComplexType) else float
        result = _FUNCTIONS[op.function](*(np.asarray(operand.array, wide) for operand in operands))
    return computed(numbers_of(op.result.type).wrap(result), operands)


@semantics
def top_k(op: TopKOp, run: Machine) -> list[Runtime]:
    rows = run.array(op.operand, "a comparison")
    if op.k > rows.shape[-1]:
        raise Fault(f"cannot take {op.k} elements from rows of {rows.shape[-1]}")
    keys = [~rows] if not isinstance(op.operand.type.element, FloatType) else _descending(rows.astype(float))
    indices = np.lexsort(keys)[..., : op.k]
    return [Data(np.take_along_axis(rows, indices, -1)), Data(indices.astype(np.int32))]


def _descending(floats: Array) -> list[Array]:
    """Keys for `lexsort`. The sign counts first, even of a zero or a NaN, and a NaN is further out than infinity."""
    signs = np.copysign(1, floats)
    return [np.where(np.isnan(floats), 0, -floats), -signs * (1 + np.isnan(floats))]
