"""Arithmetic on ranges of integers. Each result holds every value that operands in those ranges can give."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Literal, NamedTuple

_HUGE = 2**256


class Interval(NamedTuple):
    """Both ends are included. An end is an `int`, or infinite."""

    low: float
    high: float

    def plus(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def times(self, other: "Interval") -> "Interval":
        corners = [a * b if a and b else 0 for a in self for b in other]
        low, high = min(corners), max(corners)
        return Interval(min(low, _HUGE) if low > -_HUGE else -inf, max(high, -_HUGE) if high < _HUGE else inf)


Operator = Literal["min", "max", "div", "mod", "positive", "equal", "select", "counter"]
"""`div` and `mod` round down, and take a divisor below 1 as 1. `positive` and `equal` give 0 or 1.

A `counter` is some number from its first operand to its second. The third tells it from the other counters.
"""


def apply_to_intervals(operator: Operator, operands: Sequence[Interval]) -> Interval:
    return _RULES[operator](*operands)


def _min(*operands: Interval) -> Interval:
    return Interval(min(it.low for it in operands), min(it.high for it in operands))


def _max(*operands: Interval) -> Interval:
    return Interval(max(it.low for it in operands), max(it.high for it in operands))


def _div(a: Interval, b: Interval) -> Interval:
    def quotient(x: float, y: float) -> float:
        return x if x in (inf, -inf) else -(x < 0) if y == inf else x // max(y, 1)

    corners = [quotient(x, y) for x in a for y in b]
    return Interval(min(corners), max(corners))


def _mod(a: Interval, b: Interval) -> Interval:
    if b.low == b.high >= 1 and a.high - a.low < b.low and a.low % b.low <= a.high % b.low:
        return Interval(a.low % b.low, a.high % b.low)
    return Interval(0, min(max(b.high - 1, 0), a.high if a.low >= 0 else inf))


def _positive(a: Interval) -> Interval:
    return Interval(int(a.low > 0), int(a.high > 0))


def _equal(a: Interval, b: Interval) -> Interval:
    return Interval(int(a.low == a.high == b.low == b.high), int(a.low <= b.high and b.low <= a.high))


def _select(condition: Interval, a: Interval, b: Interval) -> Interval:
    return a if condition.low > 0 else b if condition.high < 1 else Interval(min(a.low, b.low), max(a.high, b.high))


def _counter(first: Interval, last: Interval, serial: Interval) -> Interval:
    return Interval(first.low, max(first.low, last.high))


_RULES: dict[Operator, Callable[..., Interval]] = {
    "min": _min,
    "max": _max,
    "div": _div,
    "mod": _mod,
    "positive": _positive,
    "equal": _equal,
    "select": _select,
    "counter": _counter,
}
