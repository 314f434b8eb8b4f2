"""Affine expressions.

The operators simplify exactly as far as MLIR's do, since that decides how a map prints.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import gcd
from typing import Literal

from mlopt.ir.interning import Interned, Show

AffineKind = Literal["+", "*", "mod", "floordiv", "ceildiv"]
LeafNames = Callable[["AffineExpr"], str]


class AffineExpr(Interned):
    """Build with `+`, `-`, `*`, `%`, `//` (floordiv) and `ceildiv`; integers are taken as constants."""

    @property
    def is_symbolic(self) -> bool:
        """Whether no dimension occurs in it."""
        return not isinstance(self, AffineDim)

    @property
    def known_divisor(self) -> int:
        """The largest integer known to divide every value of the expression."""
        return 1

    def walk(self) -> Iterator[AffineExpr]:
        """All subexpressions, outermost and leftmost first."""
        pending: list[AffineExpr] = [self]
        while pending:
            yield (expr := pending.pop())
            if isinstance(expr, AffineBinary):
                pending += (expr.rhs, expr.lhs)

    def map_leaves(self, replace: Callable[[AffineExpr], AffineExpr]) -> AffineExpr:
        return replace(self)

    def substitute(self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        """Replace dimensions and symbols by position. Those past the end stay."""

        def replace(leaf: AffineExpr) -> AffineExpr:
            if isinstance(leaf, AffineDim) and leaf.position < len(dims):
                return dims[leaf.position]
            if isinstance(leaf, AffineSymbol) and leaf.position < len(symbols):
                return symbols[leaf.position]
            return leaf

        return self.map_leaves(replace)

    def spell(self, name: LeafNames, tight: bool = False) -> str:
        """The text, with `name` for dimensions and symbols. `tight` puts compounds in parentheses."""
        return name(self)

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_affine(other)
        return _simplify_add(self, rhs) or AffineBinary("+", *_in_order(self, rhs))

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_affine(other)
        return _simplify_mul(self, rhs) or AffineBinary("*", *_in_order(self, rhs))

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_affine(other)
        return _simplify_division("floordiv", self, rhs) or AffineBinary("floordiv", self, rhs)

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_affine(other)
        return _simplify_division("ceildiv", self, rhs) or AffineBinary("ceildiv", self, rhs)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        rhs = as_affine(other)
        return _simplify_mod(self, rhs) or AffineBinary("mod", self, rhs)

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -as_affine(other)


class AffineDim(AffineExpr):
    position: int

    def render(self, show: Show) -> str:
        return f"d{self.position}"


class AffineSymbol(AffineExpr):
    position: int

    def render(self, show: Show) -> str:
        return f"s{self.position}"


class AffineConstant(AffineExpr):
    value: int

    @property
    def known_divisor(self) -> int:
        return abs(self.value)

    def spell(self, name: LeafNames, tight: bool = False) -> str:
        return str(self.value)

    def render(self, show: Show) -> str:
        return str(self.value)


class AffineBinary(AffineExpr):
    """A node as it stands. `combine` and the operators build simplified ones."""

    kind: AffineKind
    lhs: AffineExpr
    rhs: AffineExpr

    @cached_property
    def is_symbolic(self) -> bool:
        return self.lhs.is_symbolic and self.rhs.is_symbolic

    @cached_property
    def known_divisor(self) -> int:
        left = self.lhs.known_divisor
        if self.kind == "*":
            return left * self.rhs.known_divisor
        if self.kind in ("+", "mod"):
            return gcd(left, self.rhs.known_divisor)
        divisor = _constant(self.rhs)
        return abs(left // divisor) if divisor and left % divisor == 0 else 1

    def map_leaves(self, replace: Callable[[AffineExpr], AffineExpr]) -> AffineExpr:
        lhs, rhs = self.lhs.map_leaves(replace), self.rhs.map_leaves(replace)
        return self if lhs is self.lhs and rhs is self.rhs else combine(self.kind, lhs, rhs)

    def spell(self, name: LeafNames, tight: bool = False) -> str:
        if self.kind == "+":
            text = f"{self.lhs.spell(name)} {_spell_addend(self.rhs, name)}"
        elif self.kind == "*" and _constant(self.rhs) == -1:
            text = f"-{self.lhs.spell(name, True)}"
        else:
            text = f"{self.lhs.spell(name, True)} {self.kind} {self.rhs.spell(name, True)}"
        return f"({text})" if tight else text

    def render(self, show: Show) -> str:
        return self.spell(str)


def as_affine(value: AffineExpr | int) -> AffineExpr:
    return AffineConstant(value) if isinstance(value, int) else value


def combine(kind: AffineKind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """`lhs kind rhs`, simplified."""
    return _OPERATORS[kind](lhs, rhs)


_OPERATORS: dict[AffineKind, Callable[[AffineExpr, AffineExpr], AffineExpr]] = {
    "+": AffineExpr.__add__,
    "*": AffineExpr.__mul__,
    "mod": AffineExpr.__mod__,
    "floordiv": AffineExpr.__floordiv__,
    "ceildiv": AffineExpr.ceildiv,
}


def _spell_addend(addend: AffineExpr, name: LeafNames) -> str:
    term, factor = _split(addend, "*")
    if factor == -1:
        return f"- {term.spell(name, isinstance(term, AffineBinary) and term.kind == '+')}"
    if factor is not None and factor < -1:
        return f"- {term.spell(name, True)} * {-factor}"
    if isinstance(addend, AffineConstant) and addend.value < 0:
        return f"- {-addend.value}"
    return f"+ {addend.spell(name)}"


def _constant(expr: AffineExpr) -> int | None:
    return expr.value if isinstance(expr, AffineConstant) else None


def _folded(value: int) -> AffineExpr | None:
    return AffineConstant(value) if -(2**63) <= value < 2**63 else None


def _split(expr: AffineExpr, kind: AffineKind) -> tuple[AffineExpr, int | None]:
    """(x, c) for `x kind c` with a constant c, and (expr, None) for anything else."""
    if isinstance(expr, AffineBinary) and expr.kind == kind and isinstance(expr.rhs, AffineConstant):
        return expr.lhs, expr.rhs.value
    return expr, None


def _in_order(a: AffineExpr, b: AffineExpr) -> tuple[AffineExpr, AffineExpr]:
    """Two variables go by position, dimensions first."""
    if isinstance(a, AffineDim | AffineSymbol) and isinstance(b, AffineDim | AffineSymbol):
        return (b, a) if (b.is_symbolic, b.position) < (a.is_symbolic, a.position) else (a, b)
    return a, b


def _simplify_add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    left, right = _constant(lhs), _constant(rhs)
    if left is not None and right is not None:
        return _folded(left + right)
    if left is not None or (lhs.is_symbolic and not rhs.is_symbolic):
        return rhs + lhs
    if right == 0:
        return lhs
    base, addend = _split(lhs, "+")
    if addend is not None and right is not None:
        return base + (addend + right) if _folded(addend + right) else None
    (first, a), (second, b) = _split(lhs, "*"), _split(rhs, "*")
    if first is second:
        return first * ((1 if a is None else a) + (1 if b is None else b))
    if addend is not None:
        return base + rhs + addend
    return _as_remainder(lhs, rhs)


def _as_remainder(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    """x - (x floordiv q) * q -> x mod q, also when x is the last term of a sum."""
    match rhs:
        case AffineBinary("*", AffineBinary("*", AffineBinary("floordiv", x, q), factor), AffineConstant(-1)):
            return lhs % q if x is lhs and q is factor else None
        case AffineBinary("*", AffineBinary("floordiv", x, q), factor):
            if x is lhs and (_constant(q) or 0) > 0 and q is -factor:
                return lhs % q
            if isinstance(lhs, AffineBinary) and lhs.kind == "+" and (tail := _simplify_add(lhs.rhs, rhs)):
                return lhs.lhs + tail
    return None


def _simplify_mul(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    left, right = _constant(lhs), _constant(rhs)
    if left is not None and right is not None:
        return _folded(left * right)
    if not lhs.is_symbolic and not rhs.is_symbolic:
        return None
    if left is not None or not rhs.is_symbolic:
        return rhs * lhs
    if right in (0, 1):
        return lhs if right else rhs
    base, factor = _split(lhs, "*")
    if factor is None:
        return None
    if right is None:
        return base * rhs * factor
    return base * (factor * right) if _folded(factor * right) else None


def _simplify_division(kind: AffineKind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if not (divisor := _constant(rhs)):
        return None
    if (left := _constant(lhs)) is not None:
        return _folded(left // divisor if kind == "floordiv" else -(-left // divisor))
    if divisor == 1:
        return lhs
    base, factor = _split(lhs, "*")
    if factor is not None and factor % divisor == 0:
        return base * (factor // divisor)
    is_sum = isinstance(lhs, AffineBinary) and lhs.kind == "+"
    if kind == "floordiv" and is_sum:
        assert isinstance(lhs, AffineBinary)
        if lhs.lhs.known_divisor % divisor == 0 or lhs.rhs.known_divisor % divisor == 0:
            return lhs.lhs // divisor + lhs.rhs // divisor
    return None


def _simplify_mod(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    modulus = _constant(rhs)
    if modulus is None or modulus < 1:
        return None
    if (left := _constant(lhs)) is not None:
        return AffineConstant(left % modulus)
    if lhs.known_divisor % modulus == 0:
        return AffineConstant(0)
    if isinstance(lhs, AffineBinary) and lhs.kind == "+":
        if lhs.lhs.known_divisor % modulus == 0:
            return lhs.rhs % modulus
        if lhs.rhs.known_divisor % modulus == 0:
            return lhs.lhs % modulus
    base, inner = _split(lhs, "mod")
    return base % modulus if inner is not None and inner >= 1 and inner % modulus == 0 else None
