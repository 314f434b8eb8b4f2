"""Patterns for `scf.parallel`."""

from collections.abc import Sequence
from typing import TypeVar

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.scf.canonicalize.editing import recasting
from mlopt.dialects.scf.ops import ForallOp, ParallelOp
from mlopt.dialects.scf.trivial import sole_op
from mlopt.ir import INDEX, InsertPoint
from mlopt.rewrite import Rewriter, canonicalization

T = TypeVar("T")


def repeating(items: Sequence[T], trips: Sequence[int | None]) -> list[T]:
    """The items of the dimensions that may not have exactly one trip."""
    return [item for item, count in zip(items, trips, strict=True) if count != 1]


def pin_single_trips(op: ParallelOp | ForallOp, rewriter: Rewriter) -> bool:
    """The induction variable of a dimension with one trip -> its lower bound"""
    dims = zip(op.induction_variables, op.lower_bound, op.trip_counts, strict=True)
    pinned = [(counter, lower) for counter, lower, count in dims if count == 1 and counter.is_used]
    for counter, lower in pinned:
        rewriter.replace_uses(counter, index_value(rewriter, lower))
    return bool(pinned)


def erase_single_trip_counters(op: ParallelOp | ForallOp, rewriter: Rewriter) -> None:
    pin_single_trips(op, rewriter)
    op.body.entry.erase_args([dim for dim, count in enumerate(op.trip_counts) if count == 1])


@canonicalization
def parallel_op_single_or_zero_iteration_dims_folder(op: ParallelOp, rewriter: Rewriter) -> bool:
    """Drop each dimension of one trip, and the loop if it has no trip or no dimension left."""
    trips = op.trip_counts
    if 0 in trips:
        rewriter.replace(op, op.init_vals)
    elif 1 not in trips:
        return False
    elif repeating(trips, trips):
        with recasting(rewriter, op):
            erase_single_trip_counters(op, rewriter)
            op.lower_bound, op.upper_bound, op.step = (
                repeating(bounds, trips) for bounds in (op.lower_bound, op.upper_bound, op.step)
            )
    else:
        _inline(op, rewriter)
    return True


def _inline(op: ParallelOp, rewriter: Rewriter) -> None:
    reduce = op.body.entry.terminator
    rewriter.inline_block(op.body.entry, InsertPoint.before(op), op.lower_bound)
    results = []
    for region, init, value in zip(reduce.regions, op.init_vals, reduce.operands, strict=True):
        results += rewriter.inline_body(region.entry, InsertPoint.before(op), [init, value])
    rewriter.erase(reduce)
    rewriter.replace(op, results)


@canonicalization
def merge_nested_parallel_loops(op: ParallelOp, rewriter: Rewriter) -> bool:
    """parallel (i) { parallel (j) A } -> parallel (i, j) A"""
    block = op.body.entry
    inner = sole_op(block)
    if not isinstance(inner, ParallelOp) or op.results or inner.results:
        return False
    if any(bound.block is block for bound in inner.operands):
        return False
    with recasting(rewriter, op):
        op.lower_bound += inner.lower_bound
        op.upper_bound += inner.upper_bound
        op.step += inner.step
        counters = [block.add_arg(INDEX, counter.loc) for counter in inner.induction_variables]
        rewriter.replace_with_block(inner, inner.body.entry, counters)
    return True
