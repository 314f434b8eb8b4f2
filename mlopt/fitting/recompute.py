"""Computes a cheap tensor a second time, instead of keeping it across the peak.

A step is repeated only if it has no effects, and if its inputs are still there for their own reasons or are much
smaller than its result. So each repetition frees bytes between two readers, and holds next to none.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mlopt.dialects.linalg.ops import StructuredOp
from mlopt.fitting.costs import work_of
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.graph import Graph, Step, graphs_of, is_blank, is_view
from mlopt.fitting.record import Tensor
from mlopt.ir import Builder, Operation, Value

_SMALL = 4
_MAX_ROUNDS = 4
_NEAR_THE_PEAK = 0.95


class _Gap(NamedTuple):
    """Nothing reads the result of `step` for a while, and then `readers` do, up to its next gap."""

    step: Step
    readers: list[Step]


def recompute_for_memory(function: Operation, share: float) -> list[Tensor]:
    """Adds at most `share` of each block's arithmetic. Returns the repeated tensors."""
    repeated = []
    for graph in graphs_of(function):
        allowance = share * sum(work_of(step.op) for step in graph.steps)
        for _ in range(_MAX_ROUNDS):
            gaps = _affordable(list(_gaps(Estimate(graph))), allowance)
            if not gaps:
                break
            for gap in gaps:
                allowance -= work_of(gap.step.op)
                repeated.append(Tensor(gap.step.op.loc, graph.bytes[gap.step.op.results[0]]))
                _repeat(gap, graph)
            graph = Graph(graph.block)
    return repeated


def may_recompute(estimate: Estimate) -> bool:
    """Whether any tensor of the block is worth repeating, whatever that costs."""
    return any(_gaps(estimate))


def _gaps(estimate: Estimate) -> Iterator[_Gap]:
    """Those in which the result lies idle at a peak."""
    graph, steps, peak = estimate.graph, estimate.steps, estimate.peak
    high = peak * _NEAR_THE_PEAK
    peaks = [time for time, live in enumerate(estimate.during) if live >= high]
    times: defaultdict[Value, list[int]] = defaultdict(list)
    for time, step in enumerate(steps):
        for value in step.inputs:
            times[value].append(time)
    for step in filter(_is_repeatable, steps):
        (result,) = step.op.results
        reads, size = times[result], estimate.bytes[result]
        if size <= peak - high or not all(use.op.block is graph.block for use in result.use_set):
            continue
        starts = [
            index
            for index in range(1, len(reads))
            if bisect_right(peaks, reads[index] - 1) > bisect_right(peaks, reads[index - 1])
            and _prolonged(step, reads[index], estimate) * _SMALL <= size
        ]
        for start, stop in pairwise([*starts, len(reads)]):
            yield _Gap(step, [steps[time] for time in reads[start:stop]])


def _is_repeatable(step: Step) -> bool:
    op = step.op
    return isinstance(op, StructuredOp) and len(op.results) == 1 and not step.has_effects and is_blank(op.inits[0])


def _prolonged(step: Step, time: int, estimate: Estimate) -> int:
    """An input that is overwritten meanwhile would need a copy, even if it lies in an argument."""
    sizes = estimate.graph.bytes
    return sum(sizes.get(value, 0) for value in step.inputs if estimate.last_read[value] < time)


def _affordable(gaps: list[_Gap], allowance: float) -> list[_Gap]:
    """The cheapest first. A step is not repeated in the round in which one of its inputs is."""
    chosen, touched = [], set[Step]()
    for gap in sorted(gaps, key=lambda gap: work_of(gap.step.op)):
        if work_of(gap.step.op) <= allowance and gap.step not in touched:
            allowance -= work_of(gap.step.op)
            chosen.append(gap)
            touched.update(gap.readers)
    return chosen


def _repeat(gap: _Gap, graph: Graph) -> None:
    """Give the later readers a copy of the step, and copies of the views between it and them."""
    builder, (result,) = Builder().move_before(gap.readers[0].op), gap.step.op.results
    copies: dict[Value, Value] = {result: builder.value(gap.step.op.clone())}
    for use in (use for reader in gap.readers for use in reader.op.operand_uses):
        if graph.source_of(use.value) is result:
            views, value = [], use.value
            while value not in copies and value.op and is_view(value.op):
                views.append(value.op)
                value = value.op.operands[0]
            for view in reversed(views):
                Builder().move_before(use.op).add(view.clone(copies))
            use.set(copies[use.value])
