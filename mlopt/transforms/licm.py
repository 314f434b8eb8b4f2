"""Moving out of loops what every iteration computes alike."""

from collections import deque

from mlopt.interfaces import LoopLike, Terminator, is_pure
from mlopt.ir import Operation, Region


def hoist_loop_invariants(root: Operation) -> int:
    """Inner loops go first, so that an op leaves as many loops as it can. Returns the number of moves."""
    loops = [op for op in root.walk_postorder() if isinstance(op, LoopLike)]
    return sum(_hoist_from(region, loop) for loop in loops for region in loop.loop_regions)


def _hoist_from(region: Region, loop: LoopLike) -> int:
    moved, pending = 0, deque(region.ops())
    while pending:
        op = pending.popleft()
        if op.region is region and not isinstance(op, Terminator) and _is_invariant(op, loop) and is_pure(op):
            op.move_before(loop)
            moved += 1
            if len(region.blocks) > 1:  # Only then can a user have had its turn already.
                pending += [user for user in op.users if user.region is region]
    return moved


def _is_invariant(op: Operation, loop: LoopLike) -> bool:
    operands = (use.value for nested in op.walk() for use in nested.operand_uses)
    return all(not loop.defines(value) or op.defines(value) for value in operands)
