"""Arithmetic on arrays of numbers, under the names that arith gives it. Other dialects borrow from here."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mlopt.interp.data import Data, computed
from mlopt.interp.faults import Fault
from mlopt.interp.machine import Machine
from mlopt.interp.numbers import Array, Numbers
from mlopt.interp.rounding import fused_multiply_add

Function = Callable[..., Any]
"""Takes the `Numbers` of the first operand, then an array for each operand."""


class Kernel(NamedTuple):
    """`poison` says where the result is poison. Each of `traps` says where the op has no meaning at all."""

    compute: Function
    poison: Function | None = None
    traps: tuple[tuple[str, Function], ...] = ()

    def apply(self, run: Machine, numbers: Numbers, *operands: Data, result: Numbers | None = None) -> Data:
        arrays = [operand.array for operand in operands]
        data = computed((result or numbers).wrap(self.compute(numbers, *arrays)), operands)
        for message, trap in self.traps:
            if np.count_nonzero(np.logical_and(trap(numbers, *arrays), data.all_marks == 0)):
                raise Fault(message)
        return run.poisoned(data, self.poison(numbers, *arrays)) if self.poison else data


def plain(function: Callable[..., Any]) -> Kernel:
    return Kernel(lambda numbers, *arrays: function(*map(numbers.widen, arrays)))


def signed(function: Callable[..., Any]) -> Kernel:
    return Kernel(lambda numbers, *arrays: function(*map(numbers.signed, arrays)))


def unsigned(function: Callable[..., Any]) -> Kernel:
    return Kernel(lambda numbers, *arrays: function(*map(numbers.unsigned, arrays)))


def precise(function: Callable[..., Any]) -> Kernel:
    """Computes in f64, so that narrower results are rounded once."""
    return Kernel(lambda numbers, *arrays: function(*(array.astype(np.float64) for array in arrays)))


def bitcast_to(target: Numbers) -> Kernel:
    return Kernel(lambda numbers, a: target.from_bits(numbers.unsigned(a)))


def exact(array: Array) -> Array:
    """Integers that cannot overflow. Rank 0 is avoided, as NumPy would hand back a bare `int` for it."""
    return np.asarray(array).astype(object)[..., None]


def _division(view: Callable[[Callable[..., Any]], Kernel], function: Callable[..., Any]) -> Kernel:
    kernel = view(lambda a, b: function(a, np.where(b == 0, np.ones_like(b), b)))
    return kernel._replace(traps=(("division by zero", lambda numbers, a, b: b == 0),))


def _signed_division(function: Callable[..., Any]) -> Kernel:
    def overflows(numbers: Numbers, a: Array, b: Array) -> Any:
        return (numbers.signed(a) == -(1 << numbers.width) // 2) & (numbers.signed(b) == -1)

    kernel = _division(signed, function)
    return kernel._replace(traps=(*kernel.traps, ("signed division overflows", overflows)))


def _toward_zero(a: Array, b: Array) -> Any:
    return a // b + ((a % b != 0) & ((a < 0) != (b < 0)))


def _upward(a: Array, b: Array) -> Any:
    return a // b + (a % b != 0)


def integer_power(numbers: Numbers, a: Array, b: Array) -> Any:
    """Wraps around. A negative power rounds toward zero."""

    def power(base: int, exponent: int) -> int:
        return pow(base, abs(exponent), 1 << numbers.width) if exponent >= 0 or abs(base) == 1 else 0

    return np.frompyfunc(power, 2, 1)(a, b)


def _shift(function: Callable[..., Any], is_signed: bool = False) -> Kernel:
    def compute(numbers: Numbers, a: Array, b: Array) -> Any:
        a = numbers.signed(a) if is_signed else numbers.unsigned(a)
        return function(a, np.asarray(numbers.unsigned(b) % max(numbers.width, 1), a.dtype))

    return Kernel(compute, poison=lambda numbers, a, b: numbers.unsigned(b) >= numbers.width)


def _extreme(function: Callable[..., Any], prefers_negative: bool) -> Kernel:
    """NumPy does not order the two zeros."""
    return plain(lambda a, b: np.where(a == b, np.where(np.signbit(a) == prefers_negative, a, b), function(a, b)))


KERNELS = {
    "addi": signed(operator.add),
    "subi": signed(operator.sub),
    "muli": signed(operator.mul),
    "andi": signed(operator.and_),
    "ori": signed(operator.or_),
    "xori": signed(operator.xor),
    "maxsi": signed(np.maximum),
    "minsi": signed(np.minimum),
    "maxui": unsigned(np.maximum),
    "minui": unsigned(np.minimum),
    "divsi": _signed_division(_toward_zero),
    "ceildivsi": _signed_division(_upward),
    "floordivsi": _signed_division(operator.floordiv),
    "remsi": _division(signed, lambda a, b: a - _toward_zero(a, b) * b),
    "divui": _division(unsigned, operator.floordiv),
    "ceildivui": _division(unsigned, _upward),
    "remui": _division(unsigned, operator.mod),
    "shli": _shift(operator.lshift),
    "shrui": _shift(operator.rshift),
    "shrsi": _shift(operator.rshift, is_signed=True),
    "negf": plain(operator.neg),
    "addf": plain(operator.add),
    "subf": plain(operator.sub),
    "mulf": plain(operator.mul),
    "divf": plain(operator.truediv),
    "remf": plain(np.fmod),
    "maximumf": _extreme(np.maximum, prefers_negative=False),
    "minimumf": _extreme(np.minimum, prefers_negative=True),
    "maxnumf": _extreme(np.fmax, prefers_negative=False),
    "minnumf": _extreme(np.fmin, prefers_negative=True),
}
FMA = plain(fused_multiply_add)

ORDERS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}

INTEGER_COMPARISONS = {
    prefix + name: view(compare)
    for name, compare in ORDERS.items()
    for prefix, view in ([("", signed)] if name in ("eq", "ne") else [("s", signed), ("u", unsigned)])
}

SIGN_EXTEND = signed(lambda a: a)
ZERO_EXTEND = unsigned(lambda a: a)
