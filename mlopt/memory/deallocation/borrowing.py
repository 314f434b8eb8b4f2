"""What ownership alone says about buffers, so that fewer frees need a check at run time.

Such a check takes the address of each buffer that it looks at, which keeps them all out of an arena.
"""

from collections import defaultdict
from collections.abc import Container
from operator import or_

from mlopt.analysis.aliases import BufferFlow, allocation_of, buffers_among, view_base
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import postorder
from mlopt.analysis.liveness import values_in
from mlopt.dialects.arith.ops import bool_value
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces import CallLike, FunctionLike, ParallelLoop, RegionBranch, constant_int
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.ir import I1, Builder, InsertPoint, Operation, UnitAttr, Value
from mlopt.memory.deallocation.existing_frees import IF_OWNED, needs_free


def settle_borrowed(function: FunctionLike) -> None:
    """Make each flag false that no true flag reaches, as in a loop that only swaps the buffers that it is given."""
    reached = _flag_edges(function)
    derived = dict.fromkeys(flag for flags in reached.values() for flag in flags)
    sources = [flag for flag in reached if flag not in derived and constant_int(flag) != 0]
    maybe_true = set(postorder(sources, lambda flag: reached.get(flag, ())))
    if borrowed := [flag for flag in derived if flag not in maybe_true]:
        false = bool_value(Builder(InsertPoint.start_of(function.code.entry), function.loc), False)
        for flag in borrowed:
            flag.replace_all_uses_with(false)


def owner_groups(function: FunctionLike, flow: BufferFlow) -> dict[Value, Value]:
    """A leader for each buffer that leaves a region. While it is owned, it is apart from all with another or none.

    A region owns nothing from outside. So an owned result was allocated inside its op, whatever else it may be.
    """
    return {
        result: leader
        for op in function.find_all(RegionBranch)
        for result, leader in _linked_inside(op, flow).items()
        if result.op is op
    }


def _linked_inside(op: Operation, flow: BufferFlow) -> dict[Value, Value]:
    """For the buffers that are connected to a result without leaving `op`, the first such result."""
    results = buffers_among(op.results)
    inside = {*results, *values_in(op)} if len(results) > 1 else set()

    def neighbours(value: Value) -> list[Value]:
        # A call may return one buffer twice. Its first result stands for all.
        twins = value.op.results[: 1 if value.index else None] if isinstance(value.op, CallLike) else ()
        return [it for it in (*flow.sources[value], *flow.targets[value], *twins) if it in inside]

    leaders: dict[Value, Value] = {}
    for result in results:
        if result not in leaders:
            leaders |= dict.fromkeys(postorder([result], neighbours), result)
    return leaders


def mark_owned_frees(flow: BufferFlow, written: Container[Operation]) -> None:
    """Once a flag is folded into the program's own conditions, nothing else shows that its free spares arguments."""
    may_be_borrowed = flow.over_origins(lambda origin: not needs_free(origin), or_, False)
    for op in flow.ops:
        if isinstance(op, memref.DeallocOp) and op not in written and may_be_borrowed[op.memref]:
            op.attrs[IF_OWNED] = UnitAttr()
            op.mark_changed()


def new_results(graph: CallGraph) -> set[Value]:
    """The results of calls that are allocations of their own, once every function returns only what it owns."""
    found: set[Value] = set()
    for function in (function for group in graph.components for function in group):
        if not function.is_declaration and _returns_distinct_buffers(function, found):
            found.update(result for call in graph.calls_to(function) for result in buffers_among(call.results))
    return found


def _returns_distinct_buffers(function: FunctionLike, new: set[Value]) -> bool:
    returns = (block.last for block in function.code.blocks if isinstance(block.last, FunctionReturn))
    return all(
        len(bases) < 2 or (len(set(bases)) == len(bases) and all(it in new or allocation_of(it) for it in bases))
        for bases in ([view_base(buffer) for buffer in buffers_among(op.operands)] for op in returns)
    )


def _flag_edges(function: FunctionLike) -> dict[Value, list[Value]]:
    """For each flag, those that it can make true."""
    reached = defaultdict[Value, list[Value]](list)
    for op in function.walk():
        if isinstance(op, DeallocOp):
            # One result stands for all, which keeps the edges linear in the operands.
            for condition in op.conditions:
                reached[condition] += op.results[:1]
            if op.results:
                reached[op.results[0]] += op.results
        elif isinstance(op, RegionBranch) and not isinstance(op, ParallelLoop):
            for use, target in op.flows():
                if target.type is I1:
                    reached[use.value].append(target)
    return reached
