"""Which values may be the dimensions and symbols of an affine map.

A symbol is fixed throughout an affine scope. A dimension may also depend on affine induction variables.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from operator import and_

from mlopt.analysis.graphs import Joined
from mlopt.interfaces import AffineScope, IsolatedFromAbove, LoopLike, Sliced, constant_int, is_at_least, is_pure
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    AffineBinary,
    AffineConstant,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    MemRefType,
    Operation,
    Region,
    Value,
)
from mlopt.ir.changes import CLOCK
from mlopt.limits import temporary_cache

_SIZE_QUERIES = ("memref.dim", "tensor.dim")
_INDEX_ARITHMETIC = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")

Needs = Sequence[Value] | None
"""The values that must be valid for some value to be, or None if it cannot be."""
Rule = Callable[[Value, Region | None], Needs]


def scope_of(op: Operation) -> Region | None:
    """The region of the nearest `AffineScope` that holds `op`."""
    while (parent := op.parent) is not None:
        if isinstance(parent, AffineScope):
            return op.region
        op = parent
    return None


def is_valid_symbol(value: Value, scope: Region | None = None) -> bool:
    """Without `scope`, it is the one that defines the value."""
    return _holds(value, scope or _home_scope(value), _symbol_needs)


def is_valid_dim(value: Value, scope: Region | None = None) -> bool:
    return _holds(value, scope or _home_scope(value), _dim_needs)


def verify_inputs(op: Operation, operands: Sequence[Value], num_dims: int) -> None:
    scope = scope_of(op)
    if not all(is_valid_dim(value, scope) for value in operands[:num_dims]):
        raise op.error("operand cannot be used as a dimension id")
    if not all(is_valid_symbol(value, scope) for value in operands[num_dims:]):
        raise op.error("operand cannot be used as a symbol")


def _holds(value: Value, scope: Region | None, rule: Rule) -> bool:
    needs = _needs(value, scope, rule)
    return _answers(scope, rule).current()[value] if needs else needs is not None


def _needs(value: Value, scope: Region | None, rule: Rule) -> Needs:
    return rule(value, scope) if value.type is INDEX else None


class _Answers:
    """Which values a rule accepts in a scope. Many ops ask about one chain, so it is walked once between changes."""

    def __init__(self, scope: Region | None, rule: Rule) -> None:
        self._scope, self._rule = scope, rule
        self._valid: Joined[Value, bool] | None = None
        self._time = 0

    def current(self) -> Joined[Value, bool]:
        owner = self._scope.parent if self._scope else None
        if self._valid is None or owner is None or owner.has_changed_since(self._time):
            needs = cache(partial(_needs, scope=self._scope, rule=self._rule))
            self._valid = Joined(lambda value: needs(value) or (), lambda value: needs(value) is not None, and_)
            self._time = CLOCK.tick()
        return self._valid


@temporary_cache
def _answers(scope: Region | None, rule: Rule) -> _Answers:
    return _Answers(scope, rule)


def _home_scope(value: Value) -> Region | None:
    owner = value.block.parent
    return value.block.region if owner is None or isinstance(owner, AffineScope) else scope_of(owner)


def _is_top_level(value: Value) -> bool:
    return isinstance(value.block.parent, AffineScope)


def _is_fixed_in(value: Value, scope: Region | None) -> bool:
    """Whether `value` is defined directly in `scope`, or above it."""
    home = value.block.region
    while scope is not None and scope is not home:
        owner = scope.parent
        scope = None if owner is None or isinstance(owner, IsolatedFromAbove) else owner.region
    return scope is not None


def _symbol_needs(value: Value, scope: Region | None) -> Needs:
    if _is_fixed_in(value, scope):
        return ()
    if value.op is None:
        return None
    if value.op.name in _SIZE_QUERIES:
        return _size_needs(*value.op.operands)
    return value.op.operands if is_pure(value.op) else None


def _size_needs(shaped: Value, dim: Value) -> Needs:
    if _is_top_level(shaped):
        return ()
    while shaped.op and shaped.op.name == "memref.cast" and isinstance(shaped.type, MemRefType):
        shaped = shaped.op.operands[0]
    op, index = shaped.op, constant_int(dim)
    if op is None or op.name not in ("memref.alloc", "memref.subview", "memref.view"):
        return None
    if index is None or not 0 <= index < shaped.rank:
        return None
    if shaped.shape[index] != DYNAMIC:
        return ()
    if isinstance(op, Sliced):
        sizes = [size for size in op.slice.sizes if isinstance(size, Value)]
    else:
        sizes = op.operands[2:] if op.name == "memref.view" else op.operands
    return sizes[shaped.shape[:index].count(DYNAMIC) :][:1]


def _dim_needs(value: Value, scope: Region | None) -> Needs:
    if _is_fixed_in(value, scope):
        return ()
    if value.op and value.op.name in _INDEX_ARITHMETIC:
        return value.op.operands
    loop = None if value.op else value.block.parent
    if isinstance(loop, LoopLike) and loop.dialect == "affine" and value in loop.induction_variables:
        return ()
    return () if is_valid_symbol(value, scope) else None


def has_positive_divisors(exprs: Iterable[AffineExpr], operands: Sequence[Value], num_dims: int) -> bool:
    """Whether each division and modulus in `exprs` is sure to be defined on these operands."""

    def is_positive(divisor: AffineExpr) -> bool:
        if isinstance(divisor, AffineSymbol):
            return is_at_least(operands[num_dims + divisor.position], 1)
        return isinstance(divisor, AffineConstant) and divisor.value > 0

    nodes = (node for expr in exprs for node in expr.walk() if isinstance(node, AffineBinary))
    return all(node.kind in ("+", "*") or is_positive(node.rhs) for node in nodes)


def is_defined_on(map: AffineMap, operands: Sequence[Value]) -> bool:
    return has_positive_divisors(map.results, operands, map.num_dims)
