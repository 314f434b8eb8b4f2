"""What the ops of the affine dialect do."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from mlopt.dialects.affine import ops
from mlopt.interfaces import Mixed
from mlopt.interp import Data, Fault, Machine, Runtime, computed, index_data, lanewise, semantics
from mlopt.interp.data import Index
from mlopt.interp.indexing import apply_map, checked, evaluate, loop_range, vector_index
from mlopt.interp.races import Races
from mlopt.interp.reductions import Combiner
from mlopt.ir import AffineExpr, AffineMap, Operation, Value


def _result(op: Operation, run: Machine, index: Any) -> Data:
    operands = [run.data(value) for value in op.operands]
    shape = np.broadcast_shapes(np.shape(index), *(operand.shape for operand in operands))
    return computed(np.broadcast_to(np.asarray(index, np.int64), shape), operands)


@semantics
@lanewise
def apply(op: ops.AffineApplyOp | ops.AffineMinOp | ops.AffineMaxOp, run: Machine) -> Data:
    results = apply_map(op.map, [run.data(value).array for value in op.map_operands])
    return _result(op, run, reduce(np.maximum if isinstance(op, ops.AffineMaxOp) else np.minimum, results))


def _bounds_of_digits(run: Machine, basis: Sequence[Mixed], digits: int) -> list[Any]:
    """The first is None if the basis leaves it out."""
    sizes = [size if isinstance(size, int) else run.array(size, "a basis") for size in basis]
    if any(np.any(np.less_equal(size, 0)) for size in sizes):
        raise Fault("an element of the basis is not positive")
    return sizes if len(sizes) == digits else [None, *sizes]


def _is_outside(digit: Any, bound: Any) -> Any:
    return np.False_ if bound is None else (digit < 0) | (digit >= bound)


@semantics
@lanewise
def delinearize(op: ops.AffineDelinearizeIndexOp, run: Machine) -> list[Runtime]:
    """An outer bound is a promise about the first digit."""
    outer, *inner = _bounds_of_digits(run, op.basis, len(op.results))
    rest: Any = run.data(op.linear_index).array
    digits = []
    for size in reversed(inner):
        rest, digit = np.divmod(rest, size)
        digits.append(digit)
    return [run.poisoned(_result(op, run, digit), _is_outside(rest, outer)) for digit in (rest, *reversed(digits))]


@semantics
@lanewise
def linearize(op: ops.AffineLinearizeIndexOp, run: Machine) -> Data:
    """`disjoint` is a promise that each digit lies within its bound."""
    total: Any = 0
    is_broken = np.False_
    for value, bound in zip(op.multi_index, _bounds_of_digits(run, op.basis, len(op.multi_index)), strict=False):
        digit = run.data(value).array
        total = digit if bound is None else total * bound + digit
        is_broken = is_broken | _is_outside(digit, bound)
    return run.poisoned(_result(op, run, total), np.logical_and(is_broken, op.disjoint))


def _index(op: ops.AffineAccess, run: Machine, shape: Sequence[int] = ()) -> Index:
    start = apply_map(op.map, [run.array(value)[()] for value in op.indices])
    return checked(run.buffer(op.memref), vector_index(start, shape))


@semantics
@lanewise
def load(op: ops.AffineLoadOp, run: Machine) -> Runtime:
    return run.element(run.buffer(op.memref).read(_index(op, run)), op.result.type)


@semantics
def store(op: ops.AffineStoreOp, run: Machine) -> None:
    run.buffer(op.memref).write(_index(op, run), run.storable(op.value))


@semantics
def vector_load(op: ops.AffineVectorLoadOp, run: Machine) -> Data:
    shape = op.result.type.shape
    return run.buffer(op.memref).read(_index(op, run, shape)).broadcast(shape)


@semantics
def vector_store(op: ops.AffineVectorStoreOp, run: Machine) -> None:
    run.buffer(op.memref).write(_index(op, run, op.value.type.shape), run.data(op.value))


@semantics
def prefetch(op: ops.AffinePrefetchOp, run: Machine) -> None:
    """Only a hint."""


@semantics
def if_(op: ops.AffineIfOp, run: Machine) -> list[Runtime]:
    condition, inputs = op.condition, run.indices(op.inputs, "a branch")
    values = (evaluate(expr, inputs, inputs[condition.num_dims :]) for expr in condition.constraints)
    holds = all(n == 0 if is_equality else n >= 0 for n, is_equality in zip(values, condition.equalities, strict=True))
    region = op.then_region if holds else op.else_region
    return run.run(region.entry) if region.blocks else []


def _bounds(run: Machine, map: AffineMap, exprs: Sequence[AffineExpr], operands: Sequence[Value]) -> list[int]:
    inputs = run.indices(operands, "a loop bound")
    return [evaluate(expr, inputs, inputs[map.num_dims :]) for expr in exprs]


@semantics
def for_(op: ops.AffineForOp, run: Machine) -> list[Runtime]:
    lower = apply_map(op.lower_bound_map, run.indices(op.lower_bound_operands, "a loop bound"))
    upper = apply_map(op.upper_bound_map, run.indices(op.upper_bound_operands, "a loop bound"))
    carried = run.all(op.inits)
    for counter in loop_range(max(lower), min(upper), op.step):
        carried = run.run(op.body.entry, [index_data(counter), *carried])
    return carried


@semantics
def parallel(op: ops.AffineParallelOp, run: Machine) -> list[Runtime]:
    lower = [max(_bounds(run, op.lower_bounds_map, exprs, op.lower_bounds_operands)) for exprs in op.lower_bounds]
    upper = [min(_bounds(run, op.upper_bounds_map, exprs, op.upper_bounds_operands)) for exprs in op.upper_bounds]
    kinds = zip(op.reductions, op.result_types, strict=True)
    combiners, body = [Combiner(run, kind, run.numbers(type)) for kind, type in kinds], op.body.entry
    totals = [combine.neutral for combine in combiners]
    for point in run.in_parallel(Races(op), list(map(loop_range, lower, upper, op.steps))):
        run.run(body, [index_data(index) for index in point])
        items = map(run.data, body.terminator.operands)
        totals = [combine(total, item) for combine, total, item in zip(combiners, totals, items, strict=True)]
    return [*totals]
