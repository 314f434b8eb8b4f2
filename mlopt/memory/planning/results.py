"""Letting callers allocate what private functions return, since it may be a temporary to them.

The function gets the buffer as a further argument, and returns it as before. So whoever freed it still does.
"""

from mlopt.analysis.aliases import buffers_among, view_base
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.manager import Analyses
from mlopt.analysis.symbolic import SymbolicSizes
from mlopt.analysis.symbolic.extremes import has_counters
from mlopt.analysis.symbolic.operators import ZERO, maximum
from mlopt.dialects.func.callers import updatable_calls
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import CallLike
from mlopt.interfaces.arenas import RESULT_BUFFER
from mlopt.ir import UNIT, Builder, Operation
from mlopt.memory.planning.arguments import append_arguments, append_operands
from mlopt.memory.planning.arithmetic import Calculator


def allocate_results_in_callers(root: Operation, analyses: Analyses) -> None:
    """Callees go first, so that a buffer rises through all the functions that return it."""
    if isinstance(root, FuncOp):
        return  # Its callers and its callees are not its own to change.
    graph, sizes = analyses.get(CallGraph, root), SymbolicSizes(root, analyses)
    for function in (function for group in graph.components for function in group):
        if isinstance(function, FuncOp) and function.visibility == "private" and function not in graph.recursive:
            allocs = _returned_allocations(function) if root.contains(function) else []
            if allocs and (calls := updatable_calls(function, graph)):
                _move_to_callers(function, allocs, calls, sizes)


def _returned_allocations(function: FuncOp) -> list[AllocOp]:
    """Those that each call makes once, and surely returns."""
    returned = [dict.fromkeys(map(view_base, buffers_among(op.values))) for op in function.returns]
    buffers = [buffer for buffer in (returned[0] if returned else ()) if all(buffer in each for each in returned)]
    allocs = [buffer.op for buffer in buffers if isinstance(buffer.op, AllocOp)]
    return [op for op in allocs if op.block is function.body.entry and op.memref.type.has_identity_layout]


def _move_to_callers(function: FuncOp, allocs: list[AllocOp], calls: list[CallLike], sizes: SymbolicSizes) -> None:
    shapes = {op: [sizes.shape(op.memref)[dim] for dim in op.memref.type.dynamic_dims] for op in allocs}
    known = [op for op in allocs if all(size.is_known and not has_counters(size) for size in shapes[op])]
    for call in calls:
        builder = Builder().move_before(call)
        calculator = Calculator(builder, [use.value for use in call.argument_uses])
        buffers = []
        for op in known:
            dynamic_sizes = [calculator.value(maximum(size, ZERO)) for size in shapes[op]]
            moved = AllocOp(dynamic_sizes=dynamic_sizes, alignment=op.alignment, memref=op.memref.type)
            moved.loc = op.loc
            buffers.append(builder.value(moved))
        append_operands(call, buffers)
    arguments = append_arguments(function, [op.memref.type for op in known], {RESULT_BUFFER: UNIT})
    for op, argument in zip(known, arguments, strict=True):
        op.memref.replace_all_uses_with(argument)
        op.erase()
    sizes.forget(function)
