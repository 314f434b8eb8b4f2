"""Hoisting and freeing the allocations that bufferization has just made. The user's own stay as they are."""

from collections.abc import Sequence
from functools import cache

from mlopt.analysis.dominance import Dominance, enclosing_blocks
from mlopt.analysis.graphs import postorder
from mlopt.analysis.loops import has_known_control_flow, is_loop
from mlopt.analysis.manager import Analyses
from mlopt.analysis.scopes import BufferScopes
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import IsolatedFromAbove, ParallelLoop
from mlopt.ir import Block, Builder, InsertPoint, Operation, Value
from mlopt.memory.deallocation.edges import start_of_edge


def hoist_allocations(root: Operation, allocs: Sequence[Operation]) -> None:
    """Move each allocation of a static shape to the start of the nearest parallel region, or of its function.

    They keep their order. One that lives into the next trip of a loop stays.
    """
    static = [alloc for alloc in _still_there(root, allocs) if not alloc.operand_uses]
    scopes = BufferScopes(root, Analyses(), through_tensors=True)
    for alloc in reversed(static):
        if target := _barrier(alloc.results[0], scopes):
            alloc.move_to(target, target.first)


def _barrier(buffer: Value, scopes: BufferScopes) -> Block | None:
    """The block that the allocation can start, or None if it must stay."""
    if buffer in scopes.managed:
        return None
    dominator = scopes.of[buffer].dominator
    for block in enclosing_blocks(buffer.block):
        owner = block.parent
        assert owner
        assert block.region
        if scopes.cycles.around(block) and not scopes.dominance.block_dominates(block, dominator):
            break
        if isinstance(owner, ParallelLoop | IsolatedFromAbove) or not has_known_control_flow(owner):
            return block.region.entry
        if is_loop(owner) and not scopes.is_private_to_one_trip(buffer, owner):
            break
    return None


def create_deallocs(root: Operation, allocs: Sequence[Operation]) -> None:
    """Free each allocation that does not escape, where control leaves the blocks that may use it."""
    buffers: list[Value] = [alloc.results[0] for alloc in _still_there(root, allocs)]
    scopes = BufferScopes(root, Analyses(), through_tensors=True)
    exits = cache(lambda block: _exits(block, scopes.dominance))
    places: list[tuple[Value, list[tuple[Operation, int | None]]]] = []
    for buffer in buffers:
        block, scope = buffer.block, scopes.of[buffer]
        if scope.dominator is block and not (buffer in scopes.managed or scopes.leaves(buffer, block)):
            places.append((buffer, exits(block) if scope.is_spread else [(block.terminator, None)]))
    for buffer, ways_out in places:
        for terminator, edge in ways_out:
            point = InsertPoint.before(terminator) if edge is None else start_of_edge(terminator, edge)
            Builder(point, buffer.loc).add(DeallocOp(memref=buffer))


def _exits(top: Block, dominance: Dominance) -> list[tuple[Operation, int | None]]:
    """The ways out of the blocks that `top` dominates: a terminator, and an edge of it unless all its edges leave."""
    assert top.region
    children = dominance.tree(top.region).children
    inside = postorder([top], lambda block: children.get(block, ()))
    below = set(inside) - {top}
    found: list[tuple[Operation, int | None]] = []
    for block in inside:
        leaving = [index for index, successor in enumerate(block.successors) if successor not in below]
        edges = [None] if len(leaving) == len(block.successors) else leaving
        found += [(block.terminator, edge) for edge in edges]
    return found


def _still_there(root: Operation, allocs: Sequence[Operation]) -> list[Operation]:
    """Those of `allocs` that no later rewrite erased, in the order of the text."""
    wanted = set(allocs)
    return [op for op in root.walk() if op in wanted]
