"""What the ops of the complex dialect compute."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from mlopt.dialects.complex.ops import BitcastOp, ConstantOp
from mlopt.interp import Array, Data, Machine, lanewise, numbers_of, semantics
from mlopt.interp.elementwise import apply, define_elementwise
from mlopt.interp.kernels import bitcast_to, plain


def _create(real: Array, imaginary: Array) -> Array:
    """Arithmetic would turn an infinite part into two NaNs."""
    number = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), np.complex128)
    number.real, number.imag = real, imaginary
    return number


def _multiply(a: Array, b: Array) -> Array:
    """NumPy's own product fuses these steps on some processors."""
    return _create(a.real * b.real - a.imag * b.imag, a.imag * b.real + a.real * b.imag)


def _atan2(y: Array, x: Array) -> Any:
    return -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))


def _inverse_root(a: Array) -> Any:
    return np.where(a == 0, complex(np.inf, np.nan), np.where(np.isinf(a), 0, 1 / np.sqrt(a)))


# fmt: off
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs, "add": operator.add, "angle": np.angle, "atan2": _atan2, "conj": np.conj, "cos": np.cos,
    "div": operator.truediv, "eq": operator.eq, "exp": np.exp, "expm1": np.expm1, "im": np.imag, "log": np.log,
    "log1p": np.log1p, "mul": _multiply, "neg": operator.neg, "neq": operator.ne, "pow": np.power,
    "powi": np.power, "re": np.real, "rsqrt": _inverse_root, "sign": np.sign, "sin": np.sin, "sqrt": np.sqrt,
    "sub": operator.sub, "tan": np.tan, "tanh": np.tanh,
}
# fmt: on

define_elementwise("complex", {"create": plain(_create), **{name: plain(f) for name, f in _FUNCTIONS.items()}})


@semantics
@lanewise
def constant(op: ConstantOp, run: Machine) -> Data:
    return Data(numbers_of(op.complex.type).wrap(_create(*(run.constant(part).array for part in op.value.elements))))


@semantics
@lanewise
def bitcast(op: BitcastOp, run: Machine) -> Data:
    return apply(bitcast_to(numbers_of(op.result.type)), op, run)
