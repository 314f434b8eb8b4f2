"""The value of a formula at a point, and the most that it can be."""

from collections.abc import Callable, Mapping
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from mlopt.analysis.symbolic.formulas import UNKNOWN, Applied, Atom, Formula, Parameter, constant
from mlopt.analysis.symbolic.intervals import Interval, apply_to_intervals
from mlopt.analysis.symbolic.operators import ZERO, floor_div, maximum, minimum

_MAX_SPLITS = 64

_Box = Mapping[Atom, Interval]
"""A range for each parameter."""


def value_at(formula: Formula, value_of: Callable[[Parameter], int]) -> int:
    """Of a formula that is known. If it holds a loop's counter, no trip has a larger value."""
    atoms = formula.atoms()
    point: _Box = {it: Interval(value_of(it), value_of(it)) for it in atoms if isinstance(it, Parameter)}
    return int(_range_in(point, formula, atoms).high)


def largest(formula: Formula) -> int | None:
    """No parameters within their bounds give more. None if there is no such number.

    That is the value at the bounds if the formula rises with each parameter. Else ranges overestimate, as for
    `n - floor(n / 2)`, so the part of the box that promises most is halved until a corner keeps the promise.
    """
    if formula.range.high == inf:
        return None
    atoms = formula.atoms()
    box: _Box = {atom: atom.range for atom in atoms if isinstance(atom, Parameter)}
    pending: list[tuple[float, int, _Box]] = [(-formula.range.high, 0, box)]
    for step in range(_MAX_SPLITS if all(high - low < inf for low, high in box.values()) else 0):
        promise, _, part = pending[0]
        if _range_in({it: Interval(high, high) for it, (_, high) in part.items()}, formula, atoms).high >= -promise:
            break
        heappop(pending)
        widest = max(part, key=lambda it: part[it].high - part[it].low)
        low, high = part[widest]
        for index, half in enumerate((Interval(low, (low + high) // 2), Interval((low + high) // 2 + 1, high))):
            smaller = {**part, widest: half}
            heappush(pending, (-_range_in(smaller, formula, atoms).high, -2 * step - index - 1, smaller))
    return int(-pending[0][0])


def _range_in(box: _Box, formula: Formula, atoms: list[Atom]) -> Interval:
    ranges = dict(box)
    for atom in atoms:
        if isinstance(atom, Applied):
            operands = [operand.range_given(ranges.__getitem__) for operand in atom.operands]
            ranges[atom] = apply_to_intervals(atom.operator, operands)
    return formula.range_given(ranges.__getitem__)


def has_counters(formula: Formula) -> bool:
    return any(isinstance(atom, Applied) and atom.operator == "counter" for atom in formula.atoms())


class _Ends(NamedTuple):
    """Formulas in the parameters alone, between which a value lies in every trip."""

    low: Formula
    high: Formula


def without_counters(formula: Formula) -> Formula:
    """A formula in the parameters alone that is no less in any trip of any loop. It may be unknown."""
    if not has_counters(formula):
        return formula
    ends: dict[Atom, _Ends] = {}
    for atom in formula.atoms():
        if isinstance(atom, Applied) and (atom.operator == "counter" or any(it in ends for it in atom.inner)):
            low, high = _ends_of_applied(atom, [_ends_of(operand, ends) for operand in atom.operands])
            ends[atom] = _Ends(_or_number(low, atom.range.low), _or_number(high, atom.range.high))
    return _or_number(_ends_of(formula, ends).high, formula.range.high)


def _or_number(formula: Formula, number: float) -> Formula:
    return formula if formula.is_known or abs(number) == inf else constant(int(number))


def _ends_of(formula: Formula, ends: Mapping[Atom, _Ends]) -> _Ends:
    low = high = ZERO
    for monomial, coefficient in formula.terms:
        least = most = constant(abs(coefficient))
        for atom in monomial:
            own = ends.get(atom) or _Ends(Formula.of(atom), Formula.of(atom))
            if monomial[1:] and any(it in ends for it in monomial):
                # A product rises with its factors only if none is negative.
                own = _Ends(maximum(own.low, ZERO), own.high) if atom.range.low >= 0 else _Ends(UNKNOWN, UNKNOWN)
            least, most = least * own.low, most * own.high
        low, high = (low + least, high + most) if coefficient > 0 else (low - most, high - least)
    return _Ends(low, high)


def _ends_of_applied(atom: Applied, operands: list[_Ends]) -> _Ends:
    lows, highs = [it.low for it in operands], [it.high for it in operands]
    match atom.operator:
        case "counter":
            return _Ends(lows[0], highs[1])
        case "min":
            return _Ends(minimum(*lows), minimum(*[it for it in highs if it.is_known] or highs))
        case "max":
            return _Ends(maximum(*[it for it in lows if it.is_known] or lows), maximum(*highs))
        case "select":
            return _Ends(minimum(*lows[1:]), maximum(*highs[1:]))
        case "div" if lows[1] == highs[1] and lows[1].range.low > 0:
            return _Ends(floor_div(lows[0], lows[1]), floor_div(highs[0], lows[1]))
        case "mod":
            return _Ends(ZERO, maximum(highs[1] - 1, ZERO))
    return _Ends(UNKNOWN, UNKNOWN)
