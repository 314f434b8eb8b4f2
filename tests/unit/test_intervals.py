"""Arithmetic on ranges, against trying every number in them."""

from itertools import combinations_with_replacement, product
from math import inf
from operator import add, mul

import pytest

from mlopt.analysis.symbolic.intervals import Interval, apply_to_intervals

FAR = 1000
RANGES = [
    Interval(low, high)
    for low, high in combinations_with_replacement([-inf, -3, -1, 0, 1, 2, 3, inf], 2)
    if low != inf and high != -inf
]
NUMBERS = [-FAR * FAR, -FAR, *range(-4, 5), FAR, FAR * FAR]


def members(interval):
    return [number for number in NUMBERS if interval.low <= number <= interval.high]


def hull(function, *operands):
    """A result that only a far number can give stands for an infinite end."""
    results = [function(*numbers) for numbers in product(*map(members, operands))]
    return min(results) if min(results) > -FAR else -inf, max(results) if max(results) < FAR else inf


@pytest.mark.parametrize(("method", "function"), [(Interval.plus, add), (Interval.times, mul)])
def test_sums_and_products_are_exact(method, function):
    for a, b in product(RANGES, RANGES):
        assert method(a, b) == hull(function, a, b), (a, b)


@pytest.mark.parametrize(
    ("operator", "function"),
    [("min", min), ("max", max), ("div", lambda a, b: a // max(b, 1)), ("equal", lambda a, b: a == b)],
)
def test_binary_operators_are_exact(operator, function):
    for a, b in product(RANGES, RANGES):
        result = apply_to_intervals(operator, [a, b])
        assert result == hull(function, a, b), (a, b)
        assert all(isinstance(end, int) or abs(end) == inf for end in result), (a, b)


def test_a_test_for_the_sign_is_exact():
    for a in RANGES:
        assert apply_to_intervals("positive", [a]) == hull(lambda number: number > 0, a), a


def test_a_choice_is_exact():
    for operands in product([Interval(0, 0), Interval(0, 1), Interval(1, 1)], RANGES[::3], RANGES[::4]):
        assert apply_to_intervals("select", operands) == hull(lambda c, a, b: a if c else b, *operands), operands


def test_no_remainder_is_left_out():
    for a, b in product(RANGES, RANGES):
        low, high = apply_to_intervals("mod", [a, b])
        assert all(0 <= low <= x % max(y, 1) <= high for x, y in product(members(a), members(b))), (a, b)


@pytest.mark.parametrize(
    ("operator", "operands", "result"),
    [
        ("mod", [(9, 11), (8, 8)], (1, 3)),
        ("mod", [(-7, -7), (8, 8)], (1, 1)),
        ("mod", [(7, 9), (8, 8)], (0, 7)),
        ("mod", [(1, 9), (8, 8)], (0, 7)),
        ("mod", [(0, 3), (2, 8)], (0, 3)),
        ("mod", [(-1, 3), (2, 8)], (0, 7)),
        ("mod", [(0, 9), (-2, 0)], (0, 0)),
        ("counter", [(1, 2), (4, 9), (1, 1)], (1, 9)),
        ("counter", [(5, 6), (0, 3), (1, 1)], (5, 5)),
    ],
)
def test_remainders_and_counters_are_narrow(operator, operands, result):
    assert apply_to_intervals(operator, [Interval(*ends) for ends in operands]) == result


def test_products_stop_growing_and_still_hold_every_value():
    up, down = Interval(2**200, 2**200), Interval(-(2**200), -(2**200))
    assert (up.times(up), up.times(down)) == ((2**256, inf), (-inf, -(2**256)))
