"""Simplifying an affine expression by flattening it into a sum of terms, and building it again.

The order of the terms is MLIR's, since it decides how a map prints.
"""

from itertools import count
from math import gcd

from mlopt.ir import AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMap, AffineSymbol
from mlopt.ir.affine_expr import AffineKind, combine
from mlopt.limits import temporary_cache

ONE = AffineConstant(1)

Terms = dict[AffineExpr, int]
"""A coefficient for each variable, each local (a quotient or a product of variables) and `ONE`. None is zero."""


class _Unflattenable(Exception):
    """A divisor is not positive, or a coefficient is too wide for an index."""


def is_pure_affine(expr: AffineExpr) -> bool:
    """Whether every factor and divisor in it is a constant."""
    products = (node for node in expr.walk() if isinstance(node, AffineBinary) and node.kind != "+")
    return all(isinstance(node.rhs, AffineConstant) for node in products)


def _sum(left: Terms, right: Terms) -> Terms:
    total = {term: left.get(term, 0) + right.get(term, 0) for term in left | right}
    return {term: factor for term, factor in total.items() if factor}


class _Flattener:
    def __init__(self) -> None:
        self.locals: dict[AffineExpr, int] = {}
        """The position of each, in the order met."""

    def flatten(self, expr: AffineExpr) -> Terms:
        if isinstance(expr, AffineConstant):
            return {ONE: expr.value} if expr.value else {}
        if not isinstance(expr, AffineBinary):
            return {expr: 1}
        terms = self._combine(expr, self.flatten(expr.lhs), self.flatten(expr.rhs))
        if not all(-(2**63) <= factor < 2**63 for factor in terms.values()):
            raise _Unflattenable
        return terms

    def _combine(self, expr: AffineBinary, left: Terms, right: Terms) -> Terms:
        if expr.kind == "+":
            return _sum(left, right)
        if not isinstance(expr.rhs, AffineConstant):
            return self._local(combine(expr.kind, self.build(left), self.build(right)), 1)
        constant = expr.rhs.value
        if expr.kind == "*":
            return {term: factor * constant for term, factor in left.items() if constant}
        if constant <= 0:
            raise _Unflattenable
        common = gcd(constant, *left.values())
        dividend, divisor = {term: factor // common for term, factor in left.items()}, constant // common
        if expr.kind == "mod":
            return {} if divisor == 1 else _sum(left, self._local(self.build(dividend) // divisor, -constant))
        if divisor == 1:
            return dividend
        return self._local(combine(expr.kind, self.build(dividend), AffineConstant(divisor)), 1)

    def _local(self, expr: AffineExpr, factor: int) -> Terms:
        if not isinstance(expr, AffineBinary):
            return {term: value * factor for term, value in self.flatten(expr).items()}
        self.locals.setdefault(expr, len(self.locals))
        return {expr: factor}

    def _rank(self, term: AffineExpr) -> tuple[int, int]:
        if isinstance(term, AffineDim | AffineSymbol):
            return term.is_symbolic, term.position
        return (3, 0) if term is ONE else (2, self.locals[term])

    def build(self, terms: Terms, order: list[AffineExpr] | None = None) -> AffineExpr:
        """By default dimensions come first, then symbols, locals and the constant."""
        total: AffineExpr = AffineConstant(0)
        for term in order or sorted(terms, key=self._rank):
            total += term * terms[term]
        return total

    def grouped_by_position(self, terms: Terms, width: int) -> list[AffineExpr]:
        """The order for a semi-affine sum: simple terms by the position of their first variable, then the rest."""
        ordered = sorted(terms, key=self._rank)
        early, late = count(-1, -1), count(width)
        keys: dict[AffineExpr, tuple[int, int]] = {}
        for term in sorted(ordered, key=lambda term: isinstance(term, AffineDim)):
            match term:
                case AffineBinary(_, AffineDim(position), AffineSymbol(other)):
                    keys[term] = position, other
                case AffineDim(position) | AffineBinary(_, AffineDim(position), AffineConstant()):
                    keys[term] = position, next(early)
                case AffineSymbol(position) | AffineBinary(
                    _, AffineSymbol(position), AffineConstant() | AffineSymbol()
                ):
                    keys[term] = position, next(late)
        return sorted(keys, key=keys.__getitem__) + [term for term in ordered if term not in keys]


def flat_terms(expr: AffineExpr) -> Terms | None:
    """The terms of an expression that needs no local."""
    flattener = _Flattener()
    try:
        terms = flattener.flatten(expr)
    except _Unflattenable:
        return None
    return None if flattener.locals else terms


@temporary_cache
def simplify_expr(expr: AffineExpr, num_dims: int, num_symbols: int) -> AffineExpr:
    if not is_pure_affine(expr):
        expr = _cancel_symbols(expr)
    flattener = _Flattener()
    try:
        terms = flattener.flatten(expr)
    except _Unflattenable:
        return expr
    plain = flattener.build(terms)
    if plain is expr or is_pure_affine(expr):
        return plain
    return flattener.build(terms, flattener.grouped_by_position(terms, max(num_dims, num_symbols)))


def simplify_map(map: AffineMap) -> AffineMap:
    results = tuple(simplify_expr(expr, map.num_dims, map.num_symbols) for expr in map.results)
    return AffineMap(map.num_dims, map.num_symbols, results)


def _cancel_symbols(expr: AffineExpr) -> AffineExpr:
    """(s * x) floordiv s -> x, and (s * x) mod s -> 0"""
    if not isinstance(expr, AffineBinary):
        return expr
    lhs, rhs = _cancel_symbols(expr.lhs), _cancel_symbols(expr.rhs)
    if expr.kind == "mod" and _is_rounded_down(lhs, rhs):
        return AffineConstant(0)
    if expr.kind not in ("+", "*") and isinstance(rhs, AffineSymbol) and (quotient := _divide(lhs, rhs, expr.kind)):
        return AffineConstant(0) if expr.kind == "mod" else quotient
    return combine(expr.kind, lhs, rhs)


def _is_rounded_down(expr: AffineExpr, modulus: AffineExpr) -> bool:
    """Whether `expr` is x - x mod `modulus`, for some x."""
    flattener = _Flattener()
    try:
        terms = flattener.flatten(expr)
        remainders = (term for term in terms if isinstance(term, AffineBinary) and term.kind == "mod")
        return any(r.rhs is modulus and terms == _sum(flattener.flatten(r.lhs), {r: -1}) for r in remainders)
    except _Unflattenable:
        return False


def _divide(expr: AffineExpr, symbol: AffineSymbol, rounding: AffineKind | None) -> AffineExpr | None:
    """`expr` over `symbol`, if that cancels. Two divisions commute only at the top, and if they round alike."""
    if not isinstance(expr, AffineBinary):
        return ONE if expr is symbol else expr if expr is AffineConstant(0) else None
    if expr.kind in ("floordiv", "ceildiv"):
        dividend = _divide(expr.lhs, symbol, rounding) if expr.kind == rounding else None
        return dividend and combine(expr.kind, dividend, expr.rhs)
    lhs, rhs = _divide(expr.lhs, symbol, None), _divide(expr.rhs, symbol, None)
    if expr.kind == "*":
        return lhs * expr.rhs if lhs else rhs and expr.lhs * rhs
    return lhs and rhs and combine(expr.kind, lhs, rhs)
