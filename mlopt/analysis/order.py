"""When ops run, relative to each other.

Ops and blocks are numbered with *points*, so that control moves to a lower point only inside a loop, and the points
of a loop are contiguous. Each op and block has a range of points that contains those of everything inside it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mlopt.analysis.loops import block_components, is_cycle, is_loop
from mlopt.analysis.manager import Analyses
from mlopt.interfaces import IsolatedFromAbove, RegionBranch
from mlopt.ir import Block, Operation, Region, Value


class Period(NamedTuple):
    """A run of `ProgramOrder.ops`, by their indices. Both ends are included."""

    first: int
    last: int

    def holds(self, time: int) -> bool:
        return self.first <= time <= self.last


class ProgramOrder:
    def __init__(self, root: Operation, analyses: Analyses | None = None, enters_isolated: bool = True) -> None:
        self.root = root
        self.start: dict[Operation | Block, int] = {}
        self.end: dict[Operation | Block, int] = {}
        self.ops: list[Operation] = []
        """Those inside the root, each after all that dominate or hold it."""
        self.postorder: list[Operation] = []
        """Each op after those inside it, and after the definitions of its operands."""
        self.cycle_start: dict[Block, int] = {}
        self.cycle_end: dict[Block, int] = {}
        """For a block on a cycle of branches, the first and last point of its strongly connected component."""
        self.repeats: Callable[[Region], bool] = cache(_may_repeat)
        self._enters_isolated = enters_isolated
        self._last = 0
        self._number(root)
        self._starts = [self.start[op] for op in self.ops]

    def _number(self, op: Operation) -> None:
        self.start[op] = self._last = self._last + 1
        for region in op.regions:
            if self._enters_isolated or op is self.root or not isinstance(op, IsolatedFromAbove):
                for component in block_components(region):
                    self._number_blocks(component)
            self._last += 1
        self.end[op] = self._last
        self.postorder.append(op)

    def _number_blocks(self, component: list[Block]) -> None:
        for block in component:
            self.start[block] = self._last = self._last + 1
            for op in block:
                self.ops.append(op)
                self._number(op)
            self.end[block] = self._last
        for block in component if is_cycle(component) else ():
            self.cycle_start[block], self.cycle_end[block] = self.start[component[0]], self._last

    def position(self, value: Value) -> int:
        """When the value comes to exist. A value from outside the root exists from the start."""
        return self.end.get(value.op, 0) if value.op else self.start.get(value.block, 0)

    def holds(self, outer: Operation | Block, inner: Operation | Block) -> bool:
        return self.start.get(outer, 0) <= self.start.get(inner, 0) <= self.end.get(outer, self._last)

    def op_at(self, point: int) -> Operation:
        """The first op that starts no earlier."""
        return self.ops[bisect_left(self._starts, point)]

    def period(self, first: int, last: int) -> Period:
        """The ops that start between two points."""
        return Period(bisect_left(self._starts, first), bisect_right(self._starts, last) - 1)

    def with_repeats(self, op: Operation, definition: Value) -> tuple[int, int]:
        """The first and last point of the outermost loop that can run `op` again without `definition`, or of `op`."""
        start, end, birth = self.start, self.end, self.start.get(definition.op or definition.block, 0)
        points = start[op], end[op]
        while op is not self.root and (block := op.block) and not start[block] <= birth <= end[block]:
            assert block.region
            assert block.region.parent
            op = block.region.parent
            if not start[op] <= birth <= end[op] and self.repeats(block.region):
                points = start[op], end[op]
            elif block in self.cycle_end:
                points = self.cycle_start[block], self.cycle_end[block]
        return points


def _may_repeat(region: Region) -> bool:
    """An op that does not declare its control flow may run a region any number of times."""
    return not isinstance(region.parent, RegionBranch) or is_loop(region.parent)
