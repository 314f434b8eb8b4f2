"""Simplifying a map with what the bounds and steps of `affine.for` loops say about its operands."""

from math import gcd, inf
from typing import NamedTuple

from mlopt.dialects.affine.applied import Applied
from mlopt.dialects.affine.flatten import ONE, flat_terms
from mlopt.dialects.affine.ops.control import AffineForOp, single_constant
from mlopt.ir import AffineBinary, AffineConstant, AffineDim, AffineExpr
from mlopt.ir.affine_expr import combine


class Range(NamedTuple):
    """Both ends are included. One that is unknown is infinite, and any other is an integer."""

    low: float = -inf
    high: float = inf

    @property
    def constant(self) -> AffineConstant | None:
        return AffineConstant(int(self.low)) if self.low == self.high else None

    def is_within(self, size: int) -> bool:
        return self.low >= 0 and self.high < size


def _loop_of(applied: Applied, expr: AffineExpr) -> AffineForOp | None:
    """The loop whose induction variable `expr` stands for."""
    value = applied.operand_of(expr)
    loop = value.block.parent if value and value.op is None and value.index == 0 else None
    return loop if isinstance(loop, AffineForOp) and loop.step > 0 else None


def _counter_range(loop: AffineForOp | None) -> Range:
    if loop is None:
        return Range()
    lower, upper = single_constant(loop.lower_bound_map), single_constant(loop.upper_bound_map)
    if upper is None:
        return Range(-inf if lower is None else lower)
    return Range(high=upper - 1) if lower is None else Range(lower, upper - 1 - (upper - lower - 1) % loop.step)


def range_of(applied: Applied, expr: AffineExpr) -> Range:
    match expr:
        case AffineBinary("floordiv" | "ceildiv" | "mod" as kind, lhs, AffineConstant(divisor)) if divisor > 0:
            low, high = range_of(applied, lhs)
            if kind == "mod":
                wraps = inf in (-low, high) or low // divisor != high // divisor
                return Range(0, divisor - 1) if wraps else Range(low % divisor, high % divisor)
            slack = divisor - 1 if kind == "ceildiv" else 0
            return Range(*(end if abs(end) == inf else (end + slack) // divisor for end in (low, high)))
    terms = flat_terms(expr)
    if terms is None:
        return Range()
    low = high = 0
    for term, factor in terms.items():
        ends = Range(1, 1) if term is ONE else _counter_range(_loop_of(applied, term))
        least, most = ends if factor > 0 else ends[::-1]
        low, high = low + least * factor, high + most * factor
    return Range(low, high)


def _divisor_of(applied: Applied, expr: AffineExpr) -> int:
    if isinstance(expr, AffineDim) and (loop := _loop_of(applied, expr)):
        return gcd(loop.step, *(bound.known_divisor for bound in loop.lower_bound_map.results))
    return expr.known_divisor


def _is_below(applied: Applied, expr: AffineExpr, size: int) -> bool:
    """Whether a constant or a dimension is in [0, size)."""
    if isinstance(expr, AffineConstant):
        return 0 <= expr.value < size
    loop = _loop_of(applied, expr) if isinstance(expr, AffineDim) else None
    upper = single_constant(loop.upper_bound_map) if loop else None
    return upper is not None and upper <= size and _counter_range(loop).low >= 0


def simplify_divisions(applied: Applied) -> Applied:
    return applied.with_results(_simplify(applied, expr) for expr in applied.map.results)


def _simplify(applied: Applied, expr: AffineExpr) -> AffineExpr:
    if not isinstance(expr, AffineBinary):
        return expr
    expr = combine(expr.kind, _simplify(applied, expr.lhs), _simplify(applied, expr.rhs))
    match expr:
        case AffineBinary("floordiv" | "ceildiv" | "mod", _, AffineConstant(divisor)) if divisor > 0:
            return _simplify_division(applied, expr, divisor) or expr
    return expr


def _simplify_division(applied: Applied, expr: AffineBinary, divisor: int) -> AffineExpr | None:
    kind, lhs = expr.kind, expr.lhs
    if kind != "mod" and (constant := range_of(applied, expr).constant):
        return constant
    if kind == "mod" and range_of(applied, lhs).is_within(divisor):
        return lhs
    if isinstance(lhs, AffineBinary) and lhs.kind == "+":
        for multiple, rest in ((lhs.lhs, lhs.rhs), (lhs.rhs, lhs.lhs)):
            if _is_below(applied, rest, unit := _divisor_of(applied, multiple)):
                if kind == "floordiv" and divisor % unit == 0:
                    return multiple // divisor
                return rest % divisor if kind == "mod" and unit % divisor == 0 else None
    return AffineConstant(0) if kind == "mod" and _divisor_of(applied, lhs) % divisor == 0 else None


def drop_redundant_bounds(applied: Applied, is_max: bool) -> Applied:
    """Without the results that can never decide the maximum or minimum."""
    if not applied.operands:
        return applied
    ranges = [range_of(applied, expr) for expr in applied.map.results]
    exprs = [span.constant or expr for span, expr in zip(ranges, applied.map.results, strict=True)]
    if not is_max:
        ranges = [Range(-high, -low) for low, high in ranges]
    # From the back, so that the first of equal constants stays, and each is judged against those that are left.
    for index in reversed(range(len(exprs))):
        if any(other != index and span.low >= ranges[index].high for other, span in enumerate(ranges)):
            del exprs[index], ranges[index]
    return applied.with_results(exprs)
