"""When ops run, relative to each other.

Ops and blocks are numbered so that, outside loops, control only moves to higher numbers. Each has a
range of numbers that contains those of everything inside it.
"""

from collections.abc import Iterator
from functools import cache

from mlopt.analysis.dominance import Dominance
from mlopt.analysis.graphs import postorder, strong_components
from mlopt.interfaces import IsolatedFromAbove, ParallelLoop, RegionBranch, is_repetitive
from mlopt.interfaces.bufferization.model import Context
from mlopt.ir import Block, Operation, Region, Value
from mlopt.ods import UnregisteredOp


class ProgramOrder:
    def __init__(self, root: Operation, context: Context) -> None:
        self.root = root
        self.start: dict[Operation | Block, int] = {}
        self.end: dict[Operation | Block, int] = {}
        self.postorder: list[Operation] = []
        """Each op after those inside it, and after the definitions of its operands."""
        self.cycle_end: dict[Block, int] = {}
        """For a block on a cycle of branches, the last number in its strongly connected component."""
        self.dominance = Dominance()
        self._context = context
        self._next = 0
        self.repeats = cache(self._repeats)
        self._number(root)

    def _number(self, op: Operation) -> None:
        self.start[op] = self._next = self._next + 1
        for region in op.regions:
            for component in _components(region):
                for block in component:
                    self.start[block] = self._next = self._next + 1
                    for nested in block:
                        self._number(nested)
                    self.end[block] = self._next
                if len(component) > 1 or component[0] in component[0].successors:
                    self.cycle_end.update(dict.fromkeys(component, self._next))
            self._next += 1
        self.end[op] = self._next
        self.postorder.append(op)

    def _repeats(self, region: Region) -> bool:
        op = region.parent
        assert op
        model = self._context.model_of(op)
        answer = model.repeats(op, region) if model else None
        if answer is not None:
            return answer
        # An op that does not declare its control flow may run a region any number of times.
        return is_repetitive(region) or not isinstance(op, RegionBranch | IsolatedFromAbove | UnregisteredOp)

    def position(self, value: Value) -> int:
        """When the value comes to exist. A value from outside the root exists from the start."""
        return self.end.get(value.op, 0) if value.op else self.start.get(value.block, 0)

    def holds(self, outer: Operation | Block, inner: Operation | Block) -> bool:
        return self.start.get(outer, 0) <= self.start.get(inner, 0) <= self.end.get(outer, self._next)

    def parallel_region(self, block: Block) -> Region | None:
        """The innermost region around `block` whose runs may overlap in time."""
        while (op := block.parent) and block.region and op is not self.root:
            if isinstance(op, ParallelLoop) and self.repeats(block.region):
                return block.region
            assert op.block
            block = op.block
        return None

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

    def levels(self, op: Operation, definition: Value) -> Iterator[tuple[Block, Region, bool]]:
        """The blocks and regions around `op`, out to the region that also holds `definition` (flagged)."""
        while op is not self.root and (block := op.block) and (region := block.region) and region.parent:
            is_last = region is definition.block.region or region.contains(definition.block)
            yield block, region, is_last
            if is_last:
                return
            op = region.parent

    def last_repeat(self, op: Operation, definition: Value) -> int:
        """The end of the outermost loop that can run `op` again without `definition`, or 0."""
        last = 0
        for block, region, is_last in self.levels(op, definition):
            if block is not definition.block:
                last = max(last, self.cycle_end.get(block, 0))
            if not is_last and region.parent and self.repeats(region):
                last = max(last, self.end[region.parent])
        return last

    def can_alternate(self, read: Operation, write: Operation, definition: Value) -> bool:
        """Whether a loop can run `write` and then `read` without running `definition` again."""
        for block, region, is_last in self.levels(read, definition):
            if block in self.cycle_end and (peer := region.ancestor_of(write)) and peer.block:
                barrier = definition.block
                if self._reaches(peer.block, block, barrier) and self._reaches(block, peer.block, barrier):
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

    def _reaches(self, source: Block, target: Block, barrier: Block) -> bool:
        """Whether a path of one or more branches leads to `target` without entering `barrier`."""
        horizon = self.cycle_end.get(target, self.end[target])
        seen, pending = {barrier}, list(source.successors)
        while pending:
            block = pending.pop()
            if block not in seen and self.start[block] <= horizon:
                if block is target:
                    return True
                seen.add(block)
                pending += block.successors
        return False


def _components(region: Region) -> list[list[Block]]:
    """The region's strongly connected components in topological order, each in reverse postorder."""
    if len(region.blocks) <= 1:
        return [region.blocks] if region.blocks else []
    rank = {block: -index for index, block in enumerate(postorder(region.blocks, lambda block: block.successors))}
    components = strong_components(region.blocks, lambda block: block.successors)
    return [sorted(component, key=rank.__getitem__) for component in components]
