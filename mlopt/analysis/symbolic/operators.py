"""What formulas can do beyond `+` and `*`. Each function simplifies as far as signs and bounds allow."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from math import gcd

from mlopt.analysis.symbolic.formulas import UNKNOWN, Applied, Atom, Formula, Monomial, constant
from mlopt.analysis.symbolic.intervals import Interval, Operator

ZERO, ONE = constant(0), constant(1)

_MAX_INTEGER = 2**63 - 1
_MAX_COMPARED = 8


def is_at_most(a: Formula, b: Formula) -> bool:
    """Whether that is certain. Exporters write the largest integer for "no end"."""
    if not (a.is_known and b.is_known):
        return False
    gaps = dict(b.terms)
    for monomial, coefficient in a.terms:
        gaps[monomial] = gaps.get(monomial, 0) - coefficient
    return b.as_int == _MAX_INTEGER or sum(_least(*term) for term in gaps.items() if term[1]) >= 0


def _least(monomial: Monomial, coefficient: int) -> float:
    values = reduce(Interval.times, (atom.range for atom in monomial)) if monomial else Interval(1, 1)
    return coefficient * (values.low if coefficient > 0 else values.high)


def minimum(*operands: Formula) -> Formula:
    return _extremum("min", operands, is_at_most)


def maximum(*operands: Formula) -> Formula:
    return _extremum("max", operands, lambda a, b: is_at_most(b, a))


def _extremum(operator: Operator, operands: Iterable[Formula], beats: Callable[[Formula, Formula], bool]) -> Formula:
    kept: list[Formula] = []
    for operand in dict.fromkeys(part for whole in operands for part in _flattened(operator, whole)):
        if len(kept) > _MAX_COMPARED:
            kept.append(operand)
        elif not any(beats(other, operand) for other in kept):
            kept = [*(other for other in kept if not beats(operand, other)), operand]
    if len(kept) == 1 or UNKNOWN in kept:
        return UNKNOWN if kept[1:] else kept[0]
    # With the common factor outside, a maximum of aligned offsets is seen to be aligned.
    factor = gcd(*(operand.divisor for operand in kept))
    return _apply(operator, *sorted((_exact(it, factor) for it in kept), key=lambda it: it.key, reverse=True)) * factor


def _flattened(operator: Operator, formula: Formula) -> list[Formula]:
    """The operands, if `formula` rises with one application of `operator`: `max(a, b) + c` has `a + c` and `b + c`."""
    inner = [atom for atom in formula.factors if isinstance(atom, Applied) and atom.operator == operator]
    if len(inner) != 1 or len(inner[0].operands) > _MAX_COMPARED // 2:
        return [formula]
    factor = dict(formula.terms).get((inner[0],), 0)
    rest = formula - Formula.of(inner[0]) * factor
    return (
        [operand * factor + rest for operand in inner[0].operands]
        if factor > 0 and inner[0].operands[1:]
        else [formula]
    )


def grouped(formula: Formula) -> Formula:
    """The same value in one term, so that sums which build on it stay short."""
    return _apply("max", _exact(formula, formula.divisor)) * formula.divisor


def floor_div(a: Formula, b: Formula) -> Formula:
    """Any number if `b` is 0, and unknown if it may be negative."""
    if not a.is_known or b.range.low < 0:
        return UNKNOWN
    if (quotient := _exact_quotient(a, b)) is not None:
        return quotient
    if not (divisor := b.as_int):
        return _apply("div", a, b)
    whole = Formula.sum((monomial, factor // divisor) for monomial, factor in a.terms if not factor % divisor)
    rest = a - whole * divisor
    carry, last = divmod(dict(rest.terms).get((), 0), divisor)
    rest -= carry * divisor + last
    common = gcd(divisor, rest.divisor)
    return whole + carry + _divide(_exact(rest, common) + last // common, divisor // common)


def _divide(a: Formula, divisor: int) -> Formula:
    """Successive divisions by constants, as in a chain of strided convolutions, become one."""
    inner = a.factors[0] if len(a.factors) == 1 else None
    if isinstance(inner, Applied) and inner.operator == "div" and (shift := (a - Formula.of(inner)).as_int) is not None:
        numerator, first = inner.operands
        if first.as_int:
            return _apply("div", numerator + first * shift, first * divisor)
    return a if divisor == 1 else _apply("div", a, constant(divisor))


def _exact_quotient(a: Formula, b: Formula) -> Formula | None:
    """If `b` is one term that divides each of `a`, or `a` is a multiple of it."""
    if not a.terms or not b.terms:
        return ZERO
    if b.terms[1:]:
        factor = a.terms[0][1] // b.terms[0][1]
        return constant(factor) if b * factor == a else None
    ((atoms, divisor),), terms = b.terms, []
    for monomial, coefficient in a.terms:
        left = list(monomial)
        if coefficient % divisor or any(left.count(atom) < atoms.count(atom) for atom in atoms):
            return None
        for atom in atoms:
            left.remove(atom)
        terms.append((tuple(left), coefficient // divisor))
    return Formula.sum(terms)


def ceil_div(a: Formula, b: Formula) -> Formula:
    return floor_div(a + b - 1, b) if (exact := _exact_quotient(a, b)) is None or UNKNOWN in (a, b) else exact


def truncating_div(a: Formula, b: Formula) -> Formula:
    """Rounds toward zero."""
    if UNKNOWN not in (a, b) and (exact := _exact_quotient(a, b)) is not None:
        return exact

    def over(divisor: Formula) -> Formula:
        return floor_div(maximum(a, ZERO), divisor) - floor_div(maximum(-a, ZERO), divisor)

    if b.range.low >= 0:
        return over(b)
    return select(less(b, ZERO), -over(maximum(-b, ZERO)), over(maximum(b, ZERO)))


def mod(a: Formula, b: Formula) -> Formula:
    """What `floor_div` leaves."""
    if not (quotient := floor_div(a, b)).is_known or quotient.depth <= a.depth == 0:
        return a - quotient * b
    return _apply("mod", a, b)


def truncating_mod(a: Formula, b: Formula) -> Formula:
    return mod(maximum(a, ZERO), b) - mod(maximum(-a, ZERO), b)


def align_up(size: Formula, alignment: int) -> Formula:
    return ceil_div(size, constant(alignment)) * alignment if size.divisor % alignment else size


def positive(a: Formula) -> Formula:
    return _apply("positive", a)


def less(a: Formula, b: Formula) -> Formula:
    return ZERO if is_at_most(b, a) else positive(b - a)


def equal(a: Formula, b: Formula) -> Formula:
    if (difference := (a - b).as_int) is not None:
        return constant(int(difference == 0))
    return _apply("equal", *sorted((a, b), key=lambda it: it.key, reverse=True))


def select(condition: Formula, a: Formula, b: Formula) -> Formula:
    """`a` if the condition is 1, and `b` if it is 0."""
    if condition.as_int is not None or a == b:
        return b if condition == ZERO else a
    test = condition.as_atom
    if isinstance(test, Applied) and test.operator == "positive":
        for extremum, gain in ((maximum, a - b), (minimum, b - a)):
            if test.operands[0] - gain in (ZERO, ONE):
                return extremum(a, b)
    if isinstance(test, Applied) and test.operator == "equal" and {a, b} == set(test.operands):
        return b
    return _apply("select", condition, a, b)


def counter(first: Formula, last: Formula, serial: Formula) -> Formula:
    return _apply("counter", first, last, serial)


def _apply(operator: Operator, *operands: Formula) -> Formula:
    if UNKNOWN in operands:
        return UNKNOWN
    formula = Formula.of(Applied(operator, operands))
    return constant(int(formula.range.low)) if formula.range.low == formula.range.high else formula


def _exact(formula: Formula, divisor: int) -> Formula:
    return Formula(tuple((monomial, coefficient // divisor) for monomial, coefficient in formula.terms))


OPERATORS: dict[Operator, Callable[..., Formula]] = {
    "min": minimum,
    "max": lambda *operands: maximum(*operands) if operands[1:] else _regrouped(*operands),
    "div": floor_div,
    "mod": mod,
    "positive": positive,
    "equal": equal,
    "select": select,
    "counter": counter,
}


def _regrouped(formula: Formula) -> Formula:
    return grouped(formula) if len(formula.terms) > _MAX_COMPARED else formula


class Substitution:
    """Replaces atoms at any depth. Each atom is rebuilt once, however many formulas hold it."""

    def __init__(self, replacements: Mapping[Atom, Formula]) -> None:
        self._done = dict(replacements)

    def __call__(self, formula: Formula) -> Formula:
        done = self._done
        if not formula.is_known:
            return formula
        for atom in formula.atoms(skipped=done):
            if isinstance(atom, Applied):
                done[atom] = OPERATORS[atom.operator](*(operand.with_factors(done) for operand in atom.operands))
            else:
                done[atom] = Formula.of(atom)
        return formula.with_factors(done)
