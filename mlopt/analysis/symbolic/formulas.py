"""Formulas: polynomials with integer coefficients, over a function's parameters and operators applied to formulas.

Invariant: terms are merged and sorted, so `==` proves two formulas equal for all values of the parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import gcd, inf
from typing import get_args

from mlopt.analysis.graphs import postorder
from mlopt.analysis.symbolic.intervals import Interval, Operator, apply_to_intervals
from mlopt.ir.interning import Interned, Show

_TYPICAL_SIZE = 256
_MAX_SPELLED = 200
_SPELLINGS: dict[Operator, str] = {
    "div": "floor({} / {})",
    "mod": "({} mod {})",
    "positive": "({} > 0)",
    "equal": "({} == {})",
    "select": "({} ? {} : {})",
    "counter": "({} .. {})",
}


class Atom(Interned):
    """A factor of a term."""

    @property
    def key(self) -> tuple[int, ...]:
        """Orders the atoms by their structure alone. It starts with the depth of nesting."""
        return (0, -1)

    @property
    def range(self) -> Interval:
        """All values that it can have within the bounds."""
        return Interval(-inf, inf)

    @property
    def typical_range(self) -> Interval:
        """Like `range`, if what has no bound is of a modest size."""
        return self.range

    @property
    def inner(self) -> list[Atom]:
        return []

    def render(self, show: Show) -> str:
        return "?"


class Parameter(Atom):
    """Dimension `dim` of the function's `argument`. With no `dim`, that argument is an integer and this its value."""

    argument: int
    dim: int | None
    bound: int | None = None

    @property
    def key(self) -> tuple[int, ...]:
        return (0, self.argument, self.dim or 0)

    @cached_property
    def range(self) -> Interval:
        return Interval(-inf if self.dim is None else 0, inf if self.bound is None else self.bound)

    @cached_property
    def typical_range(self) -> Interval:
        return Interval(max(self.range.low, -_TYPICAL_SIZE), _TYPICAL_SIZE if self.bound is None else self.bound)

    def render(self, show: Show) -> str:
        return f"arg{self.argument}" + ("" if self.dim is None else f".dim{self.dim}")


class Applied(Atom):
    """Build these with the functions of `operators`, which simplify."""

    operator: Operator
    operands: tuple[Formula, ...]

    @cached_property
    def key(self) -> tuple[int, ...]:
        depth = 1 + max(operand.depth for operand in self.operands)
        # Hashes of integers are the same in every run.
        return depth, get_args(Operator).index(self.operator), hash(tuple(it.key for it in self.operands))

    @cached_property
    def range(self) -> Interval:
        return apply_to_intervals(self.operator, [operand.range for operand in self.operands])

    @cached_property
    def typical_range(self) -> Interval:
        return apply_to_intervals(self.operator, [operand.typical_range for operand in self.operands])

    @cached_property
    def inner(self) -> list[Atom]:
        return [atom for operand in self.operands for atom in operand.factors]

    def render(self, show: Show) -> str:
        return str(Formula.of(self))


Monomial = tuple[Atom, ...]
"""A product. A power repeats its atom."""


@dataclass(frozen=True)
class Formula:
    """Use `+`, `-` and `*`, also with an `int` on the right. `str` gives, say, `3072 * arg0.dim0 * arg0.dim1 + 64`."""

    terms: tuple[tuple[Monomial, int], ...]

    @staticmethod
    def of(atom: Atom) -> Formula:
        formula = Formula((((atom,), 1),))
        _ = formula.range, formula.typical_range, formula.key  # Cached from the inside out, none of these recurses.
        return formula

    @staticmethod
    def sum(terms: Iterable[tuple[Monomial, int]]) -> Formula:
        merged: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            merged[monomial] = merged.get(monomial, 0) + coefficient
        kept = [term for term in merged.items() if term[1]]
        return Formula(tuple(sorted(kept, key=lambda term: (-len(term[0]), [atom.key for atom in term[0]]))))

    @property
    def is_known(self) -> bool:
        """False if it depends on data, or on an op that does not say what it computes."""
        return self is not UNKNOWN

    @property
    def as_int(self) -> int | None:
        """Its value, if it is a constant."""
        return None if self.terms and self.terms[0][0] else self.terms[0][1] if self.terms else 0

    @property
    def as_atom(self) -> Atom | None:
        return self.terms[0][0][0] if len(self.terms) == 1 == len(self.terms[0][0]) == self.terms[0][1] else None

    @property
    def factors(self) -> list[Atom]:
        """The atoms of its terms, without those inside them."""
        return [atom for monomial, _ in self.terms for atom in monomial]

    def atoms(self, skipped: Container[Atom] = ()) -> list[Atom]:
        """At any depth, each once and after those inside it."""

        def wanted(atoms: list[Atom]) -> list[Atom]:
            return [atom for atom in atoms if atom not in skipped]

        return postorder(wanted(self.factors), lambda atom: wanted(atom.inner))

    @property
    def parameters(self) -> list[Parameter]:
        return sorted((atom for atom in self.atoms() if isinstance(atom, Parameter)), key=lambda atom: atom.key)

    @property
    def divisor(self) -> int:
        """A number that divides all its values."""
        return gcd(*(coefficient for _, coefficient in self.terms))

    @cached_property
    def depth(self) -> int:
        return max((atom.key[0] for atom in self.factors), default=0)

    @cached_property
    def key(self) -> tuple[tuple[tuple[tuple[int, ...], ...], int], ...]:
        return tuple((tuple(atom.key for atom in monomial), coefficient) for monomial, coefficient in self.terms)

    @cached_property
    def range(self) -> Interval:
        return self.range_given(lambda atom: atom.range)

    @cached_property
    def typical_range(self) -> Interval:
        return self.range_given(lambda atom: atom.typical_range)

    def range_given(self, range_of: Callable[[Atom], Interval]) -> Interval:
        total = Interval(0, 0)
        for monomial, coefficient in self.terms:
            term = Interval(coefficient, coefficient)
            for atom in monomial:
                term = term.times(range_of(atom))
            total = total.plus(term)
        return total

    def with_factors(self, replacements: Mapping[Atom, Formula]) -> Formula:
        terms: list[tuple[Monomial, int]] = []
        for monomial, coefficient in self.terms:
            term = constant(coefficient)
            for atom in monomial:
                term *= replacements[atom]
            if not term.is_known:
                return UNKNOWN
            terms += term.terms
        return Formula.sum(terms)

    def __add__(self, other: Formula | int) -> Formula:
        other = constant(other) if isinstance(other, int) else other
        return Formula.sum(self.terms + other.terms) if self.is_known and other.is_known else UNKNOWN

    def __mul__(self, other: Formula | int) -> Formula:
        other = constant(other) if isinstance(other, int) else other
        if not (self.is_known and other.is_known):
            return UNKNOWN
        if factor := other.as_int:
            return Formula(tuple((monomial, coefficient * factor) for monomial, coefficient in self.terms))
        return Formula.sum((_product(a, b), m * n) for a, m in self.terms for b, n in other.terms)

    def __neg__(self) -> Formula:
        return self * -1

    def __sub__(self, other: Formula | int) -> Formula:
        return self + -other

    def __str__(self) -> str:
        return self.spell()

    def spell(self, name: Callable[[Atom], str] = str) -> str:
        """The text, with `name` for each parameter. A part that is too long to read is `...`."""
        texts: dict[Atom, str] = {}
        for atom in self.atoms():
            text = _spell_applied(atom, texts) if isinstance(atom, Applied) else name(atom)
            texts[atom] = text if len(text) <= _MAX_SPELLED else "..."
        return _spell_sum(self, texts)


def constant(value: int) -> Formula:
    return Formula((((), value),) if value else ())


UNKNOWN = Formula.of(Atom())
"""Only the run can tell it. As with NaN, whatever is computed from it is unknown too."""


def _product(a: Monomial, b: Monomial) -> Monomial:
    return tuple(sorted(a + b, key=lambda atom: atom.key)) if a and b else a or b


def _spell_sum(formula: Formula, texts: Mapping[Atom, str]) -> str:
    text = ""
    for monomial, coefficient in sorted(formula.terms, key=lambda term: term[1] < 0):
        powers = [(texts[atom], monomial.count(atom)) for atom in dict.fromkeys(monomial)]
        factors = [base if power == 1 else f"{base}^{power}" for base, power in powers]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(abs(coefficient)))
        text += (" - " if coefficient < 0 else " + ") + " * ".join(factors)
    return "-" + text[3:] if text.startswith(" - ") else text[3:] or "0"


def _spell_applied(atom: Applied, texts: Mapping[Atom, str]) -> str:
    operands = [_spell_sum(operand, texts) for operand in atom.operands]
    if atom.operator in ("div", "mod"):
        pairs = zip(atom.operands, operands, strict=True)
        operands = [text if it.as_atom or it.as_int is not None else f"({text})" for it, text in pairs]
    spelling = _SPELLINGS.get(atom.operator)
    return spelling.format(*operands) if spelling else f"{atom.operator * bool(operands[1:])}({', '.join(operands)})"
