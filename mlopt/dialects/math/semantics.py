"""What the ops of the math dialect compute."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mlopt.dialects.math.ops import IsNormalOp, SincosOp
from mlopt.interp import Array, Data, Machine, Runtime, lanewise, semantics
from mlopt.interp.elementwise import apply, define_elementwise
from mlopt.interp.kernels import FMA, Kernel, integer_power, plain, precise, signed
from mlopt.interp.rounding import round_half_away
from mlopt.ir import FloatType, element_type


def _each(function: Callable[..., Any], *arrays: Array) -> Any:
    """For the few functions that NumPy lacks."""
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


def _count(function: Callable[[int, int], int]) -> Kernel:
    return Kernel(lambda numbers, a: _each(lambda bits: function(int(bits), numbers.width), numbers.unsigned(a)))


# fmt: off
_REAL_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "acos": np.arccos, "acosh": np.arccosh, "asin": np.arcsin, "asinh": np.arcsinh, "atan": np.arctan,
    "atan2": np.arctan2, "atanh": np.arctanh, "cbrt": np.cbrt, "cos": np.cos, "cosh": np.cosh, "exp": np.exp,
    "exp2": np.exp2, "expm1": np.expm1, "log": np.log, "log10": np.log10, "log1p": np.log1p, "log2": np.log2,
    "powf": np.power, "fpowi": np.power, "sin": np.sin, "sinh": np.sinh, "tan": np.tan, "tanh": np.tanh,
    "erf": lambda a: _each(math.erf, a),
    "erfc": lambda a: _each(math.erfc, a),
    "rsqrt": lambda a: 1 / np.sqrt(a),
}
_EXACT_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "absf": np.abs, "ceil": np.ceil, "copysign": np.copysign, "floor": np.floor, "isfinite": np.isfinite,
    "isinf": np.isinf, "isnan": np.isnan, "round": round_half_away, "roundeven": np.rint, "sqrt": np.sqrt,
    "trunc": np.trunc,
}
# fmt: on

define_elementwise(
    "math",
    {
        **{name: precise(function) for name, function in _REAL_FUNCTIONS.items()},
        **{name: plain(function) for name, function in _EXACT_FUNCTIONS.items()},
        "absi": signed(np.abs),
        "clampf": plain(np.clip)._replace(poison=lambda numbers, value, low, high: low > high),
        "ctlz": _count(lambda bits, width: width - bits.bit_length()),
        "ctpop": _count(lambda bits, width: bits.bit_count()),
        "cttz": _count(lambda bits, width: (bits & -bits).bit_length() - 1 if bits else width),
        "fma": FMA,
        "ipowi": Kernel(
            lambda numbers, a, b: integer_power(numbers, numbers.signed(a), numbers.signed(b)),
            traps=(("division by zero", lambda numbers, a, b: (a == 0) & (numbers.signed(b) < 0)),),
        ),
    },
)


@semantics
@lanewise
def is_normal(op: IsNormalOp, run: Machine) -> Data:
    element = element_type(op.operand.type)
    assert isinstance(element, FloatType)
    return apply(precise(lambda a: np.isfinite(a) & (abs(a) >= 2.0 ** (1 - element.format.bias))), op, run)


@semantics
@lanewise
def sine_and_cosine(op: SincosOp, run: Machine) -> list[Runtime]:
    return [apply(precise(np.sin), op, run), apply(precise(np.cos), op, run)]
