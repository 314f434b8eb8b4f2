"""Moving out of loops what every iteration computes alike.

An op that may fault leaves a loop only if the loop is sure to reach it, so that no run gains a fault.
"""

from collections import deque

from mlopt.analysis.loops import ops_surely_reached
from mlopt.interfaces import LoopLike, Terminator, bound_parent, is_pure, is_shareable, may_fault
from mlopt.ir import Operation, Region


def hoist_loop_invariants(root: Operation) -> int:
    """Inner loops go first, so that an op leaves as many loops as it can. Returns the number of moves."""
    loops = [op for op in root.walk_postorder() if isinstance(op, LoopLike)]
    return sum(_hoist_from(region, loop) for loop in loops for region in loop.loop_regions)


def _hoist_from(region: Region, loop: LoopLike) -> int:
    moved, pending = 0, deque(region.ops())
    reached = ops_surely_reached(region.entry) if loop.always_enters(region) else set()
    while pending:
        op = pending.popleft()
        if op.region is region and _is_invariant(op, loop) and _may_move(op) and (op in reached or not may_fault(op)):
            op.move_before(loop)
            moved += 1
            if len(region.blocks) > 1:  # Only then can a user have had its turn already.
                pending += [user for user in op.users if user.region is region]
    return moved


def _is_invariant(op: Operation, loop: LoopLike) -> bool:
    operands = (use.value for nested in op.walk() for use in nested.operand_uses)
    return all(not loop.defines(value) or op.defines(value) for value in operands)


def _may_move(op: Operation) -> bool:
    return not isinstance(op, Terminator) and not bound_parent(op) and is_pure(op) and is_shareable(op)
