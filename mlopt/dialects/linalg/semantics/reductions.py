"""Long reductions, which NumPy does at once. Only in a large nest does it add floats in an order of its own."""

from collections.abc import Callable
from math import prod

import numpy as np

from mlopt.dialects.arith.ops import AddFOp, AddIOp, MulFOp, MulIOp
from mlopt.dialects.linalg.semantics.nest import Nest
from mlopt.interfaces import Commutative
from mlopt.interp import Data, Numbers, computed, joined, numbers_of
from mlopt.interp.numbers import Floats
from mlopt.ir import Operation, Value

_MAX_IN_ORDER = 16
"""A reduction this short is as quick in order, and then rounds exactly as compiled code does."""

_MAX_EXACT_POINTS = 2**20
"""Up to this many iterations in all, sums and products of floats round as compiled code does."""

_IN_ORDER: dict[type[Operation], np.ufunc] = {AddFOp: np.add, MulFOp: np.multiply}

_MAX_POINTS = 2**26
"""The most points that may each have an element in memory."""


def reduce_at_once(nest: Nest, loops: list[int]) -> bool:
    """Run a nest whose payload is `total = combine(total, item)`, if that is what it is and it pays."""
    found = _combiner(nest) if prod(nest.sizes[loop] for loop in loops) > _MAX_IN_ORDER else None
    if found is None:
        return False
    (combine, item), run, total = found, nest.run, nest.payload.args[-1]
    in_order = _IN_ORDER.get(type(combine)) if prod(nest.sizes) <= _MAX_EXACT_POINTS else None
    product = item.op if not in_order and isinstance(combine, AddFOp | AddIOp) and _is_product(item) else None
    others = [op for op in nest.payload if op not in (combine, product, nest.payload.last)]
    if prod(nest.sizes) > _MAX_POINTS and not (product and all(len(op.operand_uses) < 2 for op in others)):
        return False

    def combined(left: Data, right: Data) -> Data:
        run.values[total], run.values[item] = left, right
        run.execute(combine)
        return run.data(combine.results[0])

    owner = run.memory.op
    run.values.update(zip(nest.payload.args, nest.arguments(None), strict=True))
    initial = run.data(total)
    for op in others:
        run.execute(op)
    if in_order:
        result = _one_by_one(in_order, initial, run.data(item).broadcast(nest.sizes), loops)
    elif product:
        factors = [run.data(value) for value in product.operands]
        result = combined(initial, _sum_of_products(factors, nest, loops, numbers_of(item.type)))
    else:
        items = run.data(item).broadcast(nest.sizes)
        for loop in loops:
            items = _by_halves(items, loop, combined)
        result = combined(initial, items)
    run.memory.op = owner
    nest.write(nest.first_init, None, result)
    return True


def _combiner(nest: Nest) -> tuple[Operation, Value] | None:
    payload = nest.payload
    if len(nest.inits) != 1 or not nest.maps[-1].is_projected_permutation:
        return None
    total, yielded = payload.args[-1], payload.terminator.operands[0]
    combine, numbers = yielded.op, numbers_of(total.type)
    if not (isinstance(combine, Commutative) and yielded.has_one_use and total.users == [combine]):
        return None
    # The order matters too much for narrow floats, and decides whether a flagged integer op overflows.
    if (isinstance(numbers, Floats) and numbers.width < 32) or _has_flags(combine) or len(combine.results) > 1:
        return None
    (item,) = (value for value in combine.operands if value is not total)
    return (combine, item) if item.block is payload else None


def _has_flags(op: Operation) -> bool:
    return isinstance(op, AddIOp | MulIOp) and op.overflow_flags != "none"


def _is_product(item: Value) -> bool:
    if not isinstance(item.op, MulFOp | MulIOp):
        return False
    return item.has_one_use and not _has_flags(item.op) and numbers_of(item.type).dtype.kind in "if"


def _one_by_one(combine: np.ufunc, initial: Data, items: Data, loops: list[int]) -> Data:
    """Combine the items along `loops` in the order of the nest. Those axes are left with size 1."""
    shape = tuple(1 if axis in loops else size for axis, size in enumerate(items.shape))
    count, first = prod(items.shape[loop] for loop in loops), initial.broadcast(shape)
    terms = np.moveaxis(items.array, loops, range(len(loops))).reshape(count, *shape)
    total = combine.accumulate(np.concatenate([first.array[np.newaxis], terms]))[-1]
    marks = [] if items.marks is None else [items.marks.max(tuple(loops), keepdims=True)]
    return computed(total, [first, *(Data(mark, mark) for mark in marks)])


def _by_halves(items: Data, axis: int, combined: Callable[[Data, Data], Data]) -> Data:
    """Combine the items along `axis`, which is left with size 1."""
    while half := items.shape[axis] // 2:
        parts = (slice(half), slice(half, 2 * half), slice(2 * half, None))
        left, right, odd = (items.read((*[slice(None)] * axis, part)) for part in parts)
        items = joined(lambda arrays: np.concatenate(arrays, axis), [combined(left, right), odd])
    return items


def _sum_of_products(factors: list[Data], nest: Nest, loops: list[int], numbers: Numbers) -> Data:
    """The sums over `loops`, which are left with size 1."""
    rank, sizes = len(nest.sizes), nest.sizes
    factors = [factor.reshape((1,) * (rank - len(factor.shape)) + factor.shape) for factor in factors]
    varying = [[loop for loop in range(rank) if factor.shape[loop] > 1] for factor in factors]
    kept = sorted({*varying[0], *varying[1]} - {*loops})
    operands = [factor.array.squeeze() for factor in factors]
    sums = np.einsum(operands[0], varying[0], operands[1], varying[1], kept, optimize=True)
    if (repeats := prod(sizes[loop] for loop in loops if loop not in varying[0] + varying[1])) > 1:
        sums = sums * numbers.wrap(repeats)
    sums = numbers.wrap(sums).reshape([size if loop in kept else 1 for loop, size in enumerate(sizes)])
    marks = (factor.marks.max(tuple(loops), keepdims=True) for factor in factors if factor.marks is not None)
    return computed(sums, [Data(mark, mark) for mark in marks])
