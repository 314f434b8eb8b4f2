"""What ownership alone says about buffers, so that fewer frees need a check at run time.

Such a check takes the address of each buffer that it looks at, which keeps them all out of an arena.
"""

from collections import defaultdict

from mlopt.analysis.aliases import allocation_of, buffers_among, view_base
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import postorder
from mlopt.dialects.arith.ops import bool_value
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.interfaces import FunctionLike, ParallelLoop, RegionBranch, constant_int
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.ir import I1, Builder, InsertPoint, Value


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
