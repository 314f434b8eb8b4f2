"""Moving allocations up: to where they dominate all their aliases, or out of loops."""

from collections.abc import Iterator, Sequence

from mlopt.analysis.loops import has_known_control_flow, is_entered_with, is_loop, is_sequential_loop
from mlopt.dialects.memref.ops import AllocaOp, AllocOp
from mlopt.interfaces import may_fault
from mlopt.ir import Block, Operation
from mlopt.memory.placement.lifetimes import Lifetimes


def hoist_to_dominators(root: Operation) -> int:
    """Move each allocation to the block that dominates its aliases, but out of no loop. Returns how many moved."""
    allocs = root.find_all(AllocOp)
    lifetimes = _lifetimes(root, allocs)
    moved = 0
    for alloc in allocs:
        dominator, target = lifetimes.reach[alloc.results[0]].dominator, None
        for block, above, left in _steps_up(alloc, lifetimes):
            if block is dominator or not lifetimes.dominance.block_dominates(dominator, block):
                break
            if is_loop(left) if left else lifetimes.cycles.repeats_without(block, above):
                break
            target = above
        moved += _move(alloc, target)
    return moved


def hoist_out_of_loops(root: Operation, prove_sizes: bool = False) -> int:
    """Move each allocation out of the sequential loops whose trips can share it. Returns how many moved."""
    allocs = [*root.find_all(AllocOp), *root.find_all(AllocaOp)]
    lifetimes = _lifetimes(root, allocs)
    moved = 0
    for alloc in allocs:
        target = None
        # A negative size makes an unused heap allocation fail quietly, but it wrecks the stack.
        is_guarded = (prove_sizes or isinstance(alloc, AllocaOp)) and may_fault(alloc)
        for block, above, left in _steps_up(alloc, lifetimes):
            if is_guarded and not is_entered_with(block, above):
                break
            if left is None:
                if not has_known_control_flow(block.parent or root) or lifetimes.cycles.around(block):
                    break
            elif is_sequential_loop(left) and lifetimes.is_private_to_one_trip(alloc.results[0], left):
                target = above
            else:
                break
        moved += _move(alloc, target)
    return moved


def _lifetimes(root: Operation, allocs: Sequence[Operation]) -> Lifetimes:
    return Lifetimes(root, [alloc.results[0] for alloc in allocs])


def _steps_up(alloc: Operation, lifetimes: Lifetimes) -> Iterator[tuple[Block, Block, Operation | None]]:
    """Each step to a dominator or a parent block that keeps the sizes in scope: from, to, and the op it leaves."""
    needed = {operand.block for operand in alloc.operands}
    block = alloc.block
    while block and block not in needed:
        above, left = lifetimes.dominance.immediate(block), None
        if above is None:
            left = block.parent
            if not (block.is_entry and left and left.block and has_known_control_flow(left)):
                return
            above = left.block
        yield block, above, left
        block = above


def _move(alloc: Operation, target: Block | None) -> bool:
    if target:
        alloc.move_before(target.ancestor_of(alloc) or target.terminator)
    return target is not None
