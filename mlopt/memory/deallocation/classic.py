"""Liveness-based deallocation, as MLIR had it through version 19.

Each buffer has one static owner, and is freed after the last use of its aliases. Where a buffer would flow to a value
that its owner does not dominate, that value gets a clone and becomes an owner itself. This cannot free every program,
and a clone can change what one computes; `free_by_liveness` then says so and leaves the work to ownership flags.
"""

from collections import defaultdict
from functools import reduce
from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow, buffers_among, is_buffer, join_reachable, view_base
from mlopt.analysis.dominance import Dominance, PostDominance, in_one_region
from mlopt.analysis.graphs import postorder
from mlopt.analysis.loops import Cycles
from mlopt.analysis.origins import OriginAnalysis
from mlopt.dialects.bufferization.ops import CloneOp
from mlopt.dialects.func.ops import CallOp, ConstantOp, FuncOp, ReturnOp
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import Branch, CallLike, HasEffects, RegionBranch, SelectLike, may_be_terminator
from mlopt.interfaces.bufferization.reasons import CopyReason, add_explained
from mlopt.ir import Block, Builder, InsertPoint, Operation, Use, Value
from mlopt.memory.deallocation.edges import start_of_edge
from mlopt.memory.deallocation.existing_frees import needs_free
from mlopt.rewrite import Rewriter


class _End(NamedTuple):
    """Where a buffer dies: with `op`, or on entering `block` if that is None."""

    block: Block
    op: Operation | None


def free_by_liveness(root: Operation, kept: set[Value]) -> bool:
    """Free the allocations that are not `kept`. If that cannot be done right, change nothing and return False."""
    ops, cycles = root.walk(), Cycles()
    results = [result for op in ops if not isinstance(op, CallLike) for result in op.results]
    allocations: list[Value] = [result for result in results if needs_free(result) and result not in kept]
    if not allocations:
        return True
    if any(op.successors and op.block and cycles.around(op.block) for op in ops):
        return False
    flow, dominance = BufferFlow(root), Dominance()
    heirs, handovers = _heirs(ops, allocations, flow, dominance)
    # An operand may have several receivers, and each must be ready to free the clone.
    receivers = {receiver for targets in handovers.values() for receiver in targets}
    if receivers != set(heirs) or _clones_would_show(flow, heirs):
        return False
    clones = [_clone(use) for use in handovers]
    ends = _ends(root, allocations + heirs, dominance)
    if ends is None:
        for clone in clones:
            Rewriter().replace(clone, clone.input)
        return False
    for owner, (block, op) in ends.items():
        last = op or block.first
        assert last
        point = InsertPoint.before(last) if may_be_terminator(last) and not last.next else InsertPoint.after(last)
        Builder(point, owner.loc).add(DeallocOp(memref=owner))
    _free_on_other_edges(list(handovers))
    return True


def _heirs(
    ops: list[Operation], allocations: list[Value], flow: BufferFlow, dominance: Dominance
) -> tuple[list[Value], dict[Use, list[Value]]]:
    """The values that must own a clone, and the operands that need one, each with its receivers."""
    receivers: defaultdict[Use, list[Value]] = defaultdict(list)
    for op in ops:
        if isinstance(op, RegionBranch):
            for use, target in op.flows():
                receivers[use].append(target)
        elif isinstance(op, Branch):
            for index, block in enumerate(op.successors):
                for use, arg in zip(op.successor_uses(index), block.args, strict=True):
                    receivers[use].append(arg)
    feeders: defaultdict[Value, list[Use]] = defaultdict(list)
    for use, targets in receivers.items():
        for target in targets:
            feeders[target].append(use)

    heirs: dict[Value, None] = {}
    seen: set[tuple[Value, Block]] = set()
    pending: list[tuple[Value, Block]] = []

    def visit(source: Value, home: Block) -> None:
        for alias in buffers_among(flow.targets[source]):
            if alias in heirs:
                continue
            if not dominance.block_dominates(home, alias.block) or (alias.block is home and alias.op is None):
                heirs[alias] = None
                pending.append((alias, alias.block))
            elif (alias, home) not in seen:
                seen.add((alias, home))
                pending.append((alias, home))

    for allocation in allocations:
        visit(allocation, allocation.block)
    while pending:
        visit(*pending.pop())
    return list(heirs), {use: receivers[use] for heir in heirs for use in feeders[heir]}


def _clones_would_show(flow: BufferFlow, heirs: list[Value]) -> bool:
    """Whether a buffer that flows to an heir, or that heir, may be written once there are two of them."""
    sources = flow.behind(heirs, calls_allocate=True)
    first_escape: dict[Value, Operation] = {}
    writes: list[tuple[Value, Operation]] = []
    for value in postorder(sources, lambda value: buffers_among(flow.targets[value])):
        base = view_base(value)
        for use in value.use_set:
            here = base.block.ancestor_of(use.op) or base.block.terminator
            if _may_write(use):
                writes.append((base, here))
            elif _merges(use.op) and here.is_before(first_escape.setdefault(base, here)):
                first_escape[base] = here
    return any(
        base in flow.forwarded or base not in sources or not (base in first_escape and op.is_before(first_escape[base]))
        for base, op in writes
    )


def _merges(op: Operation) -> bool:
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


def _ends(root: Operation, owners: list[Value], dominance: Dominance) -> dict[Value, _End] | None:
    """Where each owner that is not returned dies. None if for some owner there is no one such place."""
    flow, post_dominance = BufferFlow(root), PostDominance()

    def later(a: _End | None, b: _End | None) -> _End | None:
        if a is None or b is None:
            return None
        first, second = in_one_region(a.block, b.block)
        a, b = _lifted(a, first), _lifted(b, second)
        if first is second:
            return b if a.op is None or (b.op and a.op.is_before(b.op)) else a
        block = post_dominance.common(first, second)
        if block is None:
            return None
        return a if block is first else b if block is second else _End(block, None)

    def last_use(value: Value) -> _End | None:
        users = [_End(use.op.block, use.op) for use in value.use_set if use.op.block]
        start: _End | None = _End(value.block, value.op)
        return reduce(later, users, start)

    last_uses = join_reachable(owners, lambda value: buffers_among(flow.targets[value]), last_use, later)
    called = {op.callee for op in root.find_all(CallOp)} | {op.value for op in root.find_all(ConstantOp)}
    origins, ends = OriginAnalysis(flow), {}
    for owner in owners:
        end = last_uses[owner]
        if end is None or not dominance.block_dominates(owner.block, end.block):
            return None
        if isinstance(end.op, ReturnOp):
            # Callers free nothing that they are given, and a buffer that is not always returned would leak.
            is_called = isinstance(function := end.op.parent, FuncOp) and function.sym_name in called
            if is_called or not any(origins.same_allocation(value, owner) for value in buffers_among(end.op.values)):
                return None
        elif end.op and not end.op.next and may_be_terminator(end.op):
            return None
        else:
            ends[owner] = end
    return ends


def _lifted(end: _End, block: Block) -> _End:
    """The same place, as seen from a block around it."""
    return end if end.block is block else _End(block, block.ancestor_of(end.op or end.block.terminator))


def _free_on_other_edges(handovers: list[Use]) -> None:
    """A clone is made before a branch knows its way, so the edges that do not take it must free it."""
    for use in handovers:
        branch = use.op
        for index in range(len(branch.successors)):
            if isinstance(branch, Branch) and use not in branch.successor_uses(index):
                Builder(start_of_edge(branch, index), branch.loc).add(DeallocOp(memref=use.value))
