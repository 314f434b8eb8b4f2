"""Liveness-based deallocation, as MLIR had it through version 19.

Each buffer has one static owner, and is freed after the last use of its aliases. Where a buffer would flow to a value
that its owner does not dominate, that value gets a clone and becomes an owner itself. This cannot free every program,
and a clone can change what one computes; `free_by_liveness` then says so and leaves the work to ownership flags.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

from mlopt.analysis.aliases import BufferFlow, buffers_among, is_buffer, view_base
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.dominance import Dominance, PostDominance
from mlopt.analysis.graphs import Joined, postorder
from mlopt.analysis.live_ranges import LiveRanges
from mlopt.analysis.loops import Cycles
from mlopt.analysis.manager import Analyses
from mlopt.analysis.origins import OriginAnalysis
from mlopt.dialects.bufferization.ops import CloneOp
from mlopt.dialects.func.ops import CallOp, ConstantOp, ReturnOp
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import Branch, CallLike, HasEffects, RegionBranch, SelectLike, may_be_terminator
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import Block, Builder, InsertPoint, Operation, Use, Value
from mlopt.memory.deallocation.edges import start_of_edge
from mlopt.memory.deallocation.existing_frees import needs_free
from mlopt.rewrite import Rewriter


def free_by_liveness(root: Operation, analyses: Analyses, kept: set[Value]) -> bool:
    """Free the allocations that are not `kept`. If that cannot be done right, change nothing and return False."""
    flow, dominance = analyses.get(BufferFlow, root), Dominance()
    if not (allocations := _allocations(flow, kept)):
        return True
    if _has_loop_of_blocks(flow):
        return False
    merges = _undominated_aliases(allocations, flow, dominance)
    cloned = _uses_feeding(merges, flow)
    if not _only_merges_receive(cloned, merges, flow) or _clones_would_show(flow, merges):
        return False
    clones = [_clone(use) for use in cloned]
    ends = _ends(root, analyses, allocations + merges, dominance)
    if ends is None:
        for clone in clones:
            Rewriter().replace(clone, clone.input)
        return False
    for owner, (block, op) in ends.items():
        _free_after(op or block.first, owner)
    _free_on_other_edges(cloned)
    return True


def _allocations(flow: BufferFlow, kept: set[Value]) -> list[Value]:
    results = [result for op in flow.ops if not isinstance(op, CallLike) for result in op.results]
    return [result for result in results if needs_free(result) and result not in kept]


def _has_loop_of_blocks(flow: BufferFlow) -> bool:
    cycles = Cycles()
    return any(op.successors and op.block and cycles.around(op.block) for op in flow.ops)


def _only_merges_receive(cloned: Iterable[Use], merges: list[Value], flow: BufferFlow) -> bool:
    """An operand may have several receivers, and each must be ready to free the clone."""
    return {receiver for use in cloned for receiver in flow.receivers[use]} == {*merges}


def _free_after(last: Operation | None, owner: Value) -> None:
    assert last
    point = InsertPoint.before(last) if may_be_terminator(last) and not last.next else InsertPoint.after(last)
    Builder(point, owner.loc).add(DeallocOp(memref=owner))


def _undominated_aliases(allocations: list[Value], flow: BufferFlow, dominance: Dominance) -> list[Value]:
    """The aliases that their owner's block does not dominate. Each must own a clone, and so has such aliases too."""
    found: dict[Value, None] = {}
    seen: set[tuple[Value, Block]] = set()
    pending: list[tuple[Value, Block]] = []

    def visit(source: Value, home: Block) -> None:
        for alias in flow.buffer_targets(source):
            if alias in found:
                continue
            if not dominance.block_dominates(home, alias.block) or (alias.block is home and alias.op is None):
                found[alias] = None
                pending.append((alias, alias.block))
            elif (alias, home) not in seen:
                seen.add((alias, home))
                pending.append((alias, home))

    for allocation in allocations:
        visit(allocation, allocation.block)
    while pending:
        visit(*pending.pop())
    return list(found)


def _uses_feeding(merges: list[Value], flow: BufferFlow) -> list[Use]:
    feeders: defaultdict[Value, list[Use]] = defaultdict(list)
    for use, receivers in flow.receivers.items():
        for receiver in receivers:
            feeders[receiver].append(use)
    return list(dict.fromkeys(use for merge in merges for use in feeders[merge]))


def _clones_would_show(flow: BufferFlow, merges: list[Value]) -> bool:
    """Whether a buffer that flows to one of `merges`, or that value, may be written once there are two of them."""
    sources = flow.behind(merges, calls_allocate=True)
    first_escape: dict[Value, Operation] = {}
    writes: list[tuple[Value, Operation]] = []
    for value in postorder(sources, flow.buffer_targets):
        base = view_base(value)
        for use in value.use_set:
            here = base.block.ancestor_of(use.op) or base.block.terminator
            if _may_write(use):
                writes.append((base, here))
            elif _may_merge(use.op) and here.is_before(first_escape.setdefault(base, here)):
                first_escape[base] = here
    return any(
        base in flow.forwarded or base not in sources or not (base in first_escape and op.is_before(first_escape[base]))
        for base, op in writes
    )


def _may_merge(op: Operation) -> bool:
    return isinstance(op, RegionBranch | SelectLike) or may_be_terminator(op)


def _may_write(use: Use) -> bool:
    if isinstance(use.op, HasEffects):
        return any(effect.kind == "write" and effect.value is use.value for effect in use.op.effects())
    return isinstance(use.op, CallLike) and is_buffer(use.value)


def _clone(use: Use) -> CloneOp:
    remedy = "use --buffer-deallocation-pipeline, which passes ownership along instead"
    reason = CopyReason("--buffer-deallocation gives a value that may be one of several buffers its own", remedy)
    clone = add_explained(Builder().move_before(use.op), CloneOp(input=use.value), reason)
    use.set(clone.output)
    return clone


def _ends(
    root: Operation, analyses: Analyses, owners: list[Value], dominance: Dominance
) -> dict[Value, tuple[Block, Operation | None]] | None:
    """Where each owner that is not returned dies: with an op of a block, or on entering the block.

    None if for some owner there is no one such place.
    """
    flow, graph = analyses.get(BufferFlow, root), analyses.get(CallGraph, root)
    ranges, last_blocks = LiveRanges(root, analyses, flow.buffer_targets), _post_dominators_of_uses(flow)
    origins, ends = OriginAnalysis(flow), {}
    for owner in owners:
        block, user = last_blocks[owner], ranges.last_user(owner, or_free=True) or owner.op
        if block is None or not dominance.block_dominates(owner.block, block):
            return None
        last = block.ancestor_of(user) if user else None
        if isinstance(last, ReturnOp) and last.parent:
            # Callers free nothing that they are given, and a buffer that is not always returned would leak.
            is_called = any(isinstance(op, CallOp | ConstantOp) for op in graph.users[last.parent])
            if is_called or not any(origins.same_allocation(value, owner) for value in buffers_among(last.values)):
                return None
        elif last and not last.next and may_be_terminator(last):
            return None
        else:
            ends[owner] = block, last
    return ends


def _post_dominators_of_uses(flow: BufferFlow) -> Joined[Value, Block | None]:
    """For a buffer, the nearest block that every way out of the blocks of its aliases and their users passes."""
    post_dominance = PostDominance()

    def common(a: Block | None, b: Block | None) -> Block | None:
        return a and b and post_dominance.common(a, b)

    def of_own_uses(value: Value) -> Block | None:
        return reduce(common, [value.block, *(use.op.block for use in value.use_set)])

    return Joined(flow.buffer_targets, of_own_uses, common)


def _free_on_other_edges(cloned: list[Use]) -> None:
    """A clone is made before a branch knows its way, so the edges that do not take it must free it."""
    for use in cloned:
        branch = use.op
        for index in range(len(branch.successors)):
            if isinstance(branch, Branch) and use not in branch.successor_uses(index):
                Builder(start_of_edge(branch, index), branch.loc).add(DeallocOp(memref=use.value))
