"""Moving out of loops what every iteration computes alike.

An op that may fault leaves a loop only if the loop is sure to reach it, so that no run gains a fault.
"""

from collections.abc import Iterable
from typing import NamedTuple

from mlopt.analysis.loops import may_end_program
from mlopt.interfaces import LoopLike, Terminator, bound_parent, is_shareable, may_fault
from mlopt.interfaces.effects import NestedEffects, is_speculatable
from mlopt.ir import Block, Operation, Region, Value


def hoist_loop_invariants(root: Operation) -> int:
    """An op leaves as many loops as it can, in one move. Returns how many were left in all."""
    hoister, left = _Hoister(), 0
    pending, stayed = root.walk_postorder()[-2::-1], set[Operation]()
    while pending:
        op = pending.pop()
        if loops := hoister.loops_to_leave(op):
            # A user has had its turn already only in a region of several blocks.
            retried = [user for user in dict.fromkeys(op.users) if user in stayed and user.region is op.region]
            stayed.difference_update(retried)
            pending += retried
            op.move_before(loops[0])
            left += len(loops)
        else:
            stayed.add(op)
            hoister.pass_over(op)
    return left


class _Nest(NamedTuple):
    """The loops around a region, each directly inside the one before."""

    loops: tuple[LoopLike, ...] = ()
    sure: int = 0
    """How many of the innermost are sure to run the region."""


class _Hoister:
    """Invariant: ops are asked about in order, each after those inside it. So no loop around one has moved yet."""

    def __init__(self) -> None:
        self._nests: dict[Region | None, _Nest] = {}
        self._doubtful: set[Block] = set()
        """The blocks in which an op so far may have ended the program."""
        self._effects = NestedEffects()

    def pass_over(self, op: Operation) -> None:
        if op.block and (may_end_program(op) or not self._doubtful.isdisjoint(_blocks_of(op))):
            self._doubtful.add(op.block)

    def loops_to_leave(self, op: Operation) -> tuple[LoopLike, ...]:
        """The outermost first."""
        loops, sure = self._nest(op.region)
        kept = self._count_defining(loops, op.operands)
        if kept == len(loops) or not self._may_move(op):
            return ()
        if op.regions:
            ops = op.walk()
            inside = {region for nested in ops for region in nested.regions}
            used = (value for nested in ops for value in nested.operands)
            kept = self._count_defining(loops, (value for value in used if value.block.region not in inside))
        if may_fault(op):
            kept = max(kept, len(loops) - (sure if self._is_reached(op) else 0))
        return loops[kept:]

    def _count_defining(self, loops: tuple[LoopLike, ...], values: Iterable[Value]) -> int:
        """How many of the loops hold the definition of one of the values."""
        nests = (self._nest(value.block.region).loops for value in (values if loops else ()))
        return max((len(nest) for nest in nests if nest[:1] == loops[:1]), default=0)

    def _nest(self, region: Region | None) -> _Nest:
        if region not in self._nests:
            self._nests[region] = _Nest()
            if region and isinstance(loop := region.parent, LoopLike) and region in loop.loop_regions:
                outer = self._nest(loop.region)
                sure = 1 + (outer.sure if self._is_reached(loop) else 0) if loop.always_enters(region) else 0
                self._nests[region] = _Nest((*outer.loops, loop), sure)
        return self._nests[region]

    def _is_reached(self, op: Operation) -> bool:
        """Whether it runs whenever its region does."""
        return op.block is not None and op.block.is_entry and op.block not in self._doubtful

    def _may_move(self, op: Operation) -> bool:
        if isinstance(op, Terminator) or bound_parent(op) or self._effects.kinds(op):
            return False
        return is_speculatable(op) and is_shareable(op)


def _blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]
