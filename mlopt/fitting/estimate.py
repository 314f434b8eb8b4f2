"""The bytes that are live at each step of a block, before there are any buffers.

A tensor lives from its step to its last reader, and a result may take the buffer of an input that dies. The estimate
only steers the search: what is accepted is decided by planning the program for real.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from mlopt.dialects.func.ops import ReturnOp
from mlopt.fitting.graph import Graph, Step, graphs_of
from mlopt.ir import Operation, Value


class Estimate:
    def __init__(self, graph: Graph, order: Sequence[Step] | None = None) -> None:
        self.graph = graph
        self.steps = steps = graph.steps if order is None else order
        self.last_read = {value: time for time, step in enumerate(steps) for value in (*step.op.results, *step.inputs)}
        self.taken: dict[Value, Value] = {}
        """For a result, the input whose buffer it gets."""
        self.bytes = dict(graph.bytes)
        """What each result adds to the temporaries. It is zero for one that lies in an argument, or is returned."""
        self._lender: dict[Value, Value] = {}
        for time, step in enumerate(steps):
            self._take_buffers(step, time)
        self.returned = self._set_results_aside()
        """The bytes of the function's results. They come on top of the arena, whenever they are written."""
        self.during, self.after = self._add_up()

    @property
    def peak(self) -> int:
        return max(self.during)

    @property
    def footprint(self) -> int:
        return self.peak + self.returned

    def lender_of(self, value: Value) -> Value | None:
        """The value from outside the block in whose buffer `value` lies, if any."""
        return self._lender.get(value) if value in self.bytes else value

    def _take_buffers(self, step: Step, time: int) -> None:
        given = set()
        for result, source in step.reusable:
            if result not in self.taken and source not in given and self.last_read[source] == time:
                self.taken[result] = source
                given.add(source)
                if lender := self.lender_of(source):
                    self._lender[result], self.bytes[result] = lender, 0

    def _set_results_aside(self) -> int:
        """A value that only turns into a result, step by step and in place, is in the result's buffer already."""
        end = self.steps[-1]
        if not isinstance(end.op, ReturnOp):
            return 0
        readers = Counter(value for step in self.steps for value in step.inputs)
        results = [value for value in end.inputs if value in self.bytes]
        total = sum(self.bytes[value] for value in results)
        while results:
            self.bytes[value := results.pop()] = 0
            if (source := self.taken.get(value)) and source in self.bytes and readers[source] == 1:
                results.append(source)
        return total

    def _add_up(self) -> tuple[list[int], list[int]]:
        """The bytes that are live while each step runs, and those that it leaves to later steps."""
        born, shared, dying = ([0] * len(self.steps) for _ in range(3))
        for time, step in enumerate(self.steps):
            for result in step.op.results:
                born[time] += self.bytes[result]
                dying[self.last_read[result]] += self.bytes[result]
                if source := self.taken.get(result):
                    shared[time] += min(self.bytes[result], self.bytes.get(source, 0))
        after = list(accumulate(plus - minus for plus, minus in zip(born, dying, strict=True)))
        return [left + gone - both for left, gone, both in zip(after, dying, shared, strict=True)], after


class BlockEstimate(NamedTuple):
    estimate: Estimate
    around: int
    """The bytes that the blocks around it hold meanwhile."""


def estimates_of(function: Operation) -> list[BlockEstimate]:
    """Outer blocks come first."""
    found, around = [], {function: 0}
    for graph in graphs_of(function):
        assert graph.block.parent
        estimate, held = Estimate(graph), around[graph.block.parent]
        found.append(BlockEstimate(estimate, held))
        around.update((step.op, held + live) for step, live in zip(estimate.steps, estimate.during, strict=True))
    return found


def estimated_footprint(estimates: Sequence[BlockEstimate]) -> int:
    return max(it.peak + around for it, around in estimates) + max(it.returned for it, _ in estimates)
