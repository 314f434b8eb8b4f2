"""Which blocks a buffer reaches through its aliases. Every placement pass starts from this.

Invariant: an allocation in the `dominator` of its scope is in sight of every alias and of all their users.
"""

from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow, freed_buffers, stored_buffers
from mlopt.analysis.dominance import Dominance, block_around, in_one_region
from mlopt.analysis.loops import Cycles, is_loop
from mlopt.analysis.manager import Analyses
from mlopt.interfaces import RegionTerminator
from mlopt.ir import Block, Operation, Value

_NEVER = 1 << 30


class Scope(NamedTuple):
    dominator: Block
    """Dominates every alias and its users. For a buffer that a loop carries, it is outside that loop."""
    is_spread: bool
    """Whether some are in later blocks than `dominator`, rather than in it."""
    exit_depth: int
    """The nesting depth of the outermost region that an alias is yielded or returned from."""


class BufferScopes:
    """The facts stay true while allocations move up."""

    def __init__(self, root: Operation, analyses: Analyses, through_tensors: bool = False) -> None:
        flow = analyses.get(BufferFlow, root, through_tensors)
        self.dominance, self.cycles = Dominance(), Cycles()
        self._depths: dict[Block, int] = {}
        self.managed = flow.flowing_to(stored_buffers) | flow.flowing_to(freed_buffers)
        """The buffers that the program may free, or whose handle it may store: their lifetime is not ours to change."""
        self.of = flow.over_aliases(self._own_scope, self._join)

    def _own_scope(self, value: Value) -> Scope:
        scope = Scope(self._home(value), False, _NEVER)
        for use in value.use_set:
            block = use.op.block
            assert block
            if isinstance(use.op, RegionTerminator):
                scope = self._join(scope, Scope(block, False, self._depth(block)))
            elif block is not scope.dominator:
                scope = self._join(scope, Scope(block, False, _NEVER))
        return scope

    def _depth(self, block: Block) -> int:
        if block not in self._depths:
            self._depths[block] = 1 + self._depth(outer) if (outer := block_around(block)) else 1
        return self._depths[block]

    def _home(self, value: Value) -> Block:
        """The block of `value`, or the one ahead of the loop that carries it."""
        block, owner = value.block, value.block.parent
        if value.op:
            return block
        if not block.is_entry:
            return (self.dominance.immediate(block) if self.cycles.around(block) else None) or block
        return owner.block if owner and owner.block and is_loop(owner) else block

    def _join(self, a: Scope, b: Scope) -> Scope:
        first, second = in_one_region(a.dominator, b.dominator)
        is_spread = (
            first is not second or (a.is_spread and first is a.dominator) or (b.is_spread and second is b.dominator)
        )
        return Scope(self.dominance.common(first, second), is_spread, min(a.exit_depth, b.exit_depth))

    def leaves(self, buffer: Value, block: Block) -> bool:
        """Whether an alias is yielded or returned from the region of `block`, which holds the allocation."""
        return self.of[buffer].exit_depth <= self._depth(block)

    def is_private_to_one_trip(self, buffer: Value, loop: Operation) -> bool:
        """Whether all trips of a loop around the allocation could share it."""
        assert loop.block
        dominator = self.of[buffer].dominator
        is_outside = self._depth(dominator) <= self._depth(loop.block)
        is_carried = is_outside and self.dominance.block_dominates(dominator, loop.block)
        return not is_carried and buffer not in self.managed
