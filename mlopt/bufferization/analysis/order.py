"""What the in-place analysis asks of the program order: whether a write can come between a definition and a read."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from mlopt.analysis.dominance import Dominance
from mlopt.analysis.order import ProgramOrder
from mlopt.interfaces import IsolatedFromAbove, ParallelLoop, RegionBranch, is_repetitive
from mlopt.interfaces.bufferization.model import Context
from mlopt.ir import Block, Operation, Region, Value
from mlopt.ods import UnregisteredOp

_LONGEST_SEARCH = 32
_FEW_CASES = 8


class Case(NamedTuple):
    """One of the many ways out of a switch, as points. Nothing between `switch` and `start` can lead to it."""

    switch: int
    start: int
    end: int
    """Before this, the switch has run only once."""


class AccessOrder(ProgramOrder):
    """Here an op's model has the last word on whether a region repeats."""

    def __init__(self, root: Operation, context: Context) -> None:
        super().__init__(root)
        self.dominance = Dominance()
        self._context = context
        self._runs_one_region: dict[Operation, bool] = {}
        self.repeats = cache(self._repeats)
        self.case_of_block = cache(self._case_of_block)
        self.has_parallel_loop = any(issubclass(kind, ParallelLoop) for kind in set(map(type, self.ops)))
        self.parallel_region: Callable[[Block], Region | None] = cache(self._parallel_region)

    def _repeats(self, region: Region) -> bool:
        op = region.parent
        assert op
        model = self._context.model_of(op)
        answer = model.repeats(op, region) if model else None
        if answer is not None:
            return answer
        # An op that does not declare its control flow may run a region any number of times.
        return is_repetitive(region) or not isinstance(op, RegionBranch | IsolatedFromAbove | UnregisteredOp)

    def _parallel_region(self, block: Block) -> Region | None:
        """The innermost region around `block` whose runs may overlap in time."""
        op, region = block.parent, block.region
        if op is None or region is None or op is self.root:
            return None
        assert op.block
        return region if isinstance(op, ParallelLoop) and self.repeats(region) else self.parallel_region(op.block)

    def _meet(self, a: Operation, b: Operation) -> tuple[Operation, Operation] | None:
        """The ancestors of `a` and `b` right under their nearest common one, unless one holds the other."""
        if a.block is b.block:
            return None if a is b else (a, b)
        if self.holds(a, b) or self.holds(b, a):
            return None
        while (parent := a.parent) and not self.holds(parent, b):
            a = parent
        while b.parent is not parent:
            assert b.parent
            b = b.parent
        return a, b

    def happens_before(self, a: Operation, b: Operation) -> bool:
        """Whether, within one trip of any loop around both, `a` is over whenever `b` runs."""
        if a.block is b.block:
            return self.start[a] < self.start[b]
        if b not in self.start or self.start[a] >= self.start[b] or not (peers := self._meet(a, b)):
            return False
        first, second = peers[0].block, peers[1].block
        assert first
        assert second
        return first is second or (first.region is second.region and self.dominance.block_dominates(first, second))

    def are_exclusive(self, a: Operation, b: Operation) -> bool:
        """Whether they are in regions of one op, of which at most one runs."""
        peers = self._meet(a, b)
        if not peers or not (first := peers[0].region) or not (second := peers[1].region) or first is second:
            return False
        op = first.parent
        return isinstance(op, RegionBranch) and not op.reaches(first, second) and not op.reaches(second, first)

    def case_of_region(self, region: Region) -> Case | None:
        """If its op has many regions, and runs at most one."""
        op = region.parent
        if not isinstance(op, RegionBranch) or len(op.regions) <= _FEW_CASES:
            return None
        if op not in self._runs_one_region:
            self._runs_one_region[op] = not any(any(op.targets(each)) for each in op.regions)
        return Case(self.start[op], self.start[region.entry], self.end[op]) if self._runs_one_region[op] else None

    def _case_of_block(self, block: Block) -> Case | None:
        """If it is one of many successors of its only predecessor, and neither is on a cycle."""
        source = self.dominance.immediate(block)
        if not source or len(source.terminator.successors) <= _FEW_CASES or source in self.cycle_end:
            return None
        is_case = block not in self.cycle_end and all(it is source for it in block.predecessors)
        return Case(self.end[source], self.start[block], self.end[block] + 1) if is_case else None

    def levels(self, op: Operation, definition: Value) -> Iterator[tuple[Block, Region, bool]]:
        """The blocks and regions around `op`, out to the region that also holds `definition` (flagged)."""
        home = definition.block
        while op is not self.root and (block := op.block) and (region := block.region) and region.parent:
            is_last = region is home.region or (self.holds(region.parent, home) and region.contains(home))
            yield block, region, is_last
            if is_last:
                return
            op = region.parent

    def last_repeat(self, op: Operation, definition: Value) -> int:
        """The end of the outermost loop that can run `op` again without `definition`, or else of `op`."""
        return self.with_repeats(op, definition)[1] if op in self.start else 0

    def last_before(self, block: Block, barrier: Block) -> int:
        """No later point can lead to `block`, which is on a cycle, without passing `barrier`."""
        seen, pending = {barrier}, block.predecessors
        while pending:
            if len(seen) > _LONGEST_SEARCH:
                return self.cycle_end[block]
            if (source := pending.pop()) not in seen:
                seen.add(source)
                pending += source.predecessors
        return max((self.end[source] for source in seen if source is not barrier), default=0)

    def may_repeat(self, op: Operation, definition: Value) -> bool:
        """False only if no write `can_alternate` with `op`."""
        levels = self.levels(op, definition)
        return any(
            block in self.cycle_end or (not is_last and self.repeats(region)) for block, region, is_last in levels
        )

    def can_alternate(self, read: Operation, write: Operation, definitions: Iterable[Value]) -> bool:
        """Whether a loop can run `write` and then `read` without running one of the definitions again."""
        for definition in definitions:
            barrier = definition.block
            for block, region, is_last in () if barrier is read.block else self.levels(read, definition):
                peer = region.ancestor_of(write) if block in self.cycle_end else None
                if peer and peer.block and self._reach_each_other(peer.block, block, barrier):
                    return True
                if not is_last and self.repeats(region) and region.parent and self.holds(region.parent, write):
                    return True
        return False

    def can_intervene(self, block: Block, write: Operation, read: Operation) -> bool:
        """Whether `write`, in another block, can run after `block` starts and before `read`."""
        assert write.block
        if not self.dominance.block_dominates(block, write.block):
            return False
        peers = self._meet(write, read)
        if not peers or peers[0].region is not peers[1].region:
            return True
        first, second = peers[0].block, peers[1].block
        assert first
        assert second
        return first is second or self._reaches(first, second, block)

    def _reach_each_other(self, a: Block, b: Block, barrier: Block) -> bool:
        return self._reaches(a, b, barrier) and self._reaches(b, a, barrier)

    def _reaches(self, source: Block, target: Block, barrier: Block) -> bool:
        """Whether a path of one or more branches leads to `target` without entering `barrier`."""
        floor = self.cycle_start.get(source, self.start[source])
        # Backwards, since the barrier is a definition that dominates the target, and is seldom far from it.
        seen, pending = {barrier}, [] if target is barrier else target.predecessors
        while pending:
            block = pending.pop()
            if block is source:
                return True
            if block not in seen and self.start[block] >= floor:
                seen.add(block)
                pending += block.predecessors
        return False
