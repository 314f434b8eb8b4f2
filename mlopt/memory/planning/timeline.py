"""The ops of a function on one axis of time.

An op comes after all that dominate it, and control goes back in time only inside a loop, whose ops are contiguous.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mlopt.analysis.graphs import postorder, strong_components
from mlopt.analysis.loops import is_loop
from mlopt.interfaces import IsolatedFromAbove, RegionBranch
from mlopt.ir import Block, Operation, Region


class Period(NamedTuple):
    """Both ends are included."""

    first: int
    last: int

    def holds(self, time: int) -> bool:
        return self.first <= time <= self.last


class Timeline:
    def __init__(self, function: Operation) -> None:
        self.ops: list[Operation] = []
        self.periods: dict[Operation, Period] = {}
        """From each op to the last one inside it."""
        self._cycles: dict[Block, list[Block]] = {}
        pending = [(function, 0, self._children(function))]
        while pending:
            parent, first, children = pending[-1]
            if (op := next(children, None)) is None:
                self.periods[parent] = Period(first, len(self.ops) - 1)
                pending.pop()
                continue
            is_entered = op.regions and not isinstance(op, IsolatedFromAbove)
            pending.append((op, len(self.ops), self._children(op) if is_entered else iter(())))
            self.ops.append(op)
        self._function = function

    def _children(self, op: Operation) -> Iterator[Operation]:
        return (child for region in op.regions for block in self._ordered(region) for child in block)

    def _ordered(self, region: Region) -> list[Block]:
        if len(region.blocks) < 2:
            return region.blocks
        rank = {block: -n for n, block in enumerate(postorder(region.blocks, lambda block: block.successors))}
        ordered = []
        for component in strong_components(region.blocks, lambda block: block.successors):
            component.sort(key=rank.__getitem__)
            if len(component) > 1 or component[0] in component[0].successors:
                self._cycles.update(dict.fromkeys(component, component))
            ordered += component
        return ordered

    def period_of(self, block: Block) -> Period:
        assert block.first
        return Period(self.periods[block.first].first, self.periods[block.terminator].last)

    def is_on_cycle(self, block: Block) -> bool:
        return block in self._cycles

    def nest(self, op: Operation) -> Iterator[Operation]:
        """`op` and the ops around it, inside the function."""
        current: Operation | None = op
        while current is not None and current is not self._function:
            yield current
            current = current.parent

    def repeats_of(self, time: int, birth: int) -> Period:
        """The times that control may pass between two visits of `time`, with no visit of `birth` between them."""
        op = self.ops[time]
        period = self.periods[op]
        for outer in self.nest(op):
            if not self.periods[outer].holds(birth) and (not isinstance(outer, RegionBranch) or is_loop(outer)):
                period = self.periods[outer]
            assert outer.block
            if (cycle := self._cycles.get(outer.block)) and not self.period_of(outer.block).holds(birth):
                period = Period(self.period_of(cycle[0]).first, self.period_of(cycle[-1]).last)
        return period
