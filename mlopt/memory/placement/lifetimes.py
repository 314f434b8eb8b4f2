"""How far each allocation reaches through its aliases. Every placement pass starts from this."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow
from mlopt.analysis.dominance import Dominance, enclosing_blocks, in_one_region
from mlopt.analysis.loops import Cycles, is_loop
from mlopt.interfaces import RegionTerminator
from mlopt.ir import Block, Operation, Value

_NEVER = 1 << 30


class Reach(NamedTuple):
    dominator: Block
    """Dominates every alias and its users. For a buffer that a loop carries, it is outside that loop."""
    is_spread: bool
    """Whether some are in later blocks than `dominator`, rather than in it."""
    exit_depth: int
    """The nesting depth of the outermost region that an alias is yielded or returned from."""


def depth_of(block: Block) -> int:
    return len(enclosing_blocks(block))


class Lifetimes:
    """Facts about some `buffers` inside `root`. They stay true while allocations move up."""

    def __init__(self, root: Operation, buffers: Sequence[Value], through_tensors: bool = False) -> None:
        self.flow = BufferFlow(root, through_tensors)
        self.dominance = Dominance()
        self.cycles = Cycles()
        self.stored = self.flow.behind(self.flow.stored)
        """The buffers whose handle may be put in memory, where no analysis follows it."""
        self.freed = self.flow.behind([buffer for _, buffer in self.flow.frees()])
        """The buffers that something may free already."""
        self.reach = self.flow.over_aliases(buffers, self._own_reach, self._join)

    def _own_reach(self, value: Value) -> Reach:
        reach = Reach(self._home(value), False, _NEVER)
        for use in value.use_set:
            block = use.op.block
            assert block
            if isinstance(use.op, RegionTerminator):
                reach = self._join(reach, Reach(block, False, depth_of(block)))
            elif block is not reach.dominator:
                reach = self._join(reach, Reach(block, False, _NEVER))
        return reach

    def _home(self, value: Value) -> Block:
        """The block of `value`, or the one ahead of the loop that carries it."""
        block, owner = value.block, value.block.parent
        if value.op:
            return block
        if not block.is_entry:
            return (self.dominance.immediate(block) if self.cycles.around(block) else None) or block
        return owner.block if owner and owner.block and is_loop(owner) else block

    def _join(self, a: Reach, b: Reach) -> Reach:
        first, second = in_one_region(a.dominator, b.dominator)
        is_spread = (
            first is not second or (a.is_spread and first is a.dominator) or (b.is_spread and second is b.dominator)
        )
        return Reach(self.dominance.common(first, second), is_spread, min(a.exit_depth, b.exit_depth))

    def leaves(self, buffer: Value, block: Block) -> bool:
        """Whether an alias is yielded or returned from the region of `block`, which holds the allocation."""
        return self.reach[buffer].exit_depth <= depth_of(block)

    def is_managed(self, buffer: Value) -> bool:
        """Whether the program frees it or keeps its handle, so that its lifetime is not ours to change."""
        return buffer in self.stored or buffer in self.freed

    def is_private_to_one_trip(self, buffer: Value, loop: Operation) -> bool:
        """Whether all trips of a loop around the allocation could share it."""
        assert loop.block
        return not self.is_managed(buffer) and not self.dominance.block_dominates(
            self.reach[buffer].dominator, loop.block
        )
