"""Moving allocations up: to where they dominate all their aliases, or out of loops.

An allocation moves only to a block that dominates it and has its sizes in scope. It leaves a loop only if no trip can
see the buffer of another.
"""

from collections.abc import Iterator

from mlopt.analysis.loops import has_known_control_flow, is_entered_with, is_loop, is_sequential_loop
from mlopt.analysis.manager import Analyses
from mlopt.analysis.scopes import BufferScopes
from mlopt.dialects.memref.ops import AllocaOp, AllocOp
from mlopt.interfaces import may_fault
from mlopt.ir import Block, Operation

TIGHT_LIFETIMES = "mlopt.tight_lifetimes"
"""On a function whose static heap allocations stay in their loops, where an arena can let them share memory."""


def hoist_to_dominators(root: Operation, analyses: Analyses) -> int:
    """Move each allocation to the block that dominates its aliases, but out of no loop. Returns how many moved."""
    scopes = analyses.get(BufferScopes, root)
    return sum(_move(alloc, _towards_dominator(alloc, scopes)) for alloc in root.find_all(AllocOp))


def hoist_out_of_loops(root: Operation, analyses: Analyses, prove_sizes: bool = False) -> int:
    """Move each allocation out of the sequential loops whose trips can share it. Returns how many moved."""
    scopes, allocs = analyses.get(BufferScopes, root), [*root.find_all(AllocOp), *root.find_all(AllocaOp)]
    return sum(_move(it, _outside_loops(it, scopes, prove_sizes)) for it in allocs if not _stays_for_arena(it))


def _towards_dominator(alloc: AllocOp, scopes: BufferScopes) -> Block | None:
    dominator, target = scopes.of[alloc.memref].dominator, None
    for block, above, left in _steps_up(alloc, scopes):
        if block is dominator or not scopes.dominance.block_dominates(dominator, block):
            break
        if is_loop(left) if left else scopes.cycles.repeats_without(block, above):
            break
        target = above
    return target


def _outside_loops(alloc: Operation, scopes: BufferScopes, prove_sizes: bool) -> Block | None:
    # A negative size makes an unused heap allocation fail quietly, but it wrecks the stack.
    is_guarded, target = (prove_sizes or isinstance(alloc, AllocaOp)) and may_fault(alloc), None
    for block, above, left in _steps_up(alloc, scopes):
        if is_guarded and not is_entered_with(block, above):
            break
        if left and is_sequential_loop(left) and scopes.is_private_to_one_trip(alloc.results[0], left):
            target = above
        elif left or not (block.parent and has_known_control_flow(block.parent)) or scopes.cycles.around(block):
            break
    return target


def _steps_up(alloc: Operation, scopes: BufferScopes) -> Iterator[tuple[Block, Block, Operation | None]]:
    """Each step to a dominator or a parent block that keeps the sizes in scope: from, to, and the op it leaves."""
    needed = {operand.block for operand in alloc.operands}
    block = alloc.block
    while block and block not in needed:
        above, left = scopes.dominance.immediate(block), None
        if above is None:
            left = block.parent
            if not (block.is_entry and left and left.block and has_known_control_flow(left)):
                return
            above = left.block
        yield block, above, left
        block = above


def _stays_for_arena(alloc: Operation) -> bool:
    is_static = isinstance(alloc, AllocOp) and not alloc.operand_uses
    return is_static and any(TIGHT_LIFETIMES in op.attrs for op in alloc.ancestors())


def _move(alloc: Operation, target: Block | None) -> bool:
    if target:
        alloc.move_before(target.ancestor_of(alloc) or target.terminator)
    return target is not None
