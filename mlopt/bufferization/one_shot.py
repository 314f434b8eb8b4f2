"""One-Shot Bufferize: analyse, insert the copies that the analysis calls for, then rewrite.

Invariant: no op is rewritten until every scope has its copies, so the analysis only ever sees tensors.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlopt.analysis.call_graph import CallGraph
from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.bufferization.analysis.functions import CallOrder, analyse_functions, call_order
from mlopt.bufferization.analysis.in_place import Analysis
from mlopt.bufferization.rewrite.builder import MemRefBuilder
from mlopt.bufferization.rewrite.copies import copies_before_writes, insert_copies, planned_copies
from mlopt.bufferization.rewrite.driver import rewrite_in_place
from mlopt.bufferization.rewrite.loop_yields import copies_of_inits, copy_back, non_equivalent_yields
from mlopt.bufferization.rewrite.signatures import drop_tensor_attributes, infer_result_layouts
from mlopt.dialects.func.callers import tensor_boundaries
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import SymbolTable
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import tensor_positions, touches_tensors
from mlopt.ir import Operation

Scope = tuple[Operation, CallOrder | None]


def analyse(root: Operation, context: Context) -> Iterator[tuple[Operation, Analysis | None]]:
    """Each part of `root` that is analysed on its own, with its analysis, or None if it is exempt."""
    return _analyse_scopes(_scopes(root, context), context)


def _analyse_scopes(scopes: Iterable[Scope], context: Context) -> Iterator[tuple[Operation, Analysis | None]]:
    for scope, order in scopes:
        if order:
            yield from analyse_functions(order, context)
        else:
            yield scope, None if context.options.copy_before_write else Analysis(scope, context)


def _scopes(root: Operation, context: Context) -> Iterator[Scope]:
    """A module's functions go together, in call order, if their boundaries are bufferized."""
    if not context.options.bufferize_function_boundaries or not isinstance(root, SymbolTable):
        yield root, None
        return
    others = [op for op in root.regions[0].ops() if not isinstance(op, FuncOp)]
    if any(op.results for op in others):
        # Ops outside any function pass tensors among themselves.
        yield root, None
        return
    yield root, call_order(root)
    for op in others:
        if (op.regions or touches_tensors(op)) and (context.options.nested_modules or not isinstance(op, SymbolTable)):
            yield from _scopes(op, context)


class Outcome(NamedTuple):
    allocations: list[AllocOp]
    """Those that bufferization made."""
    statistics: Counter[str]


def bufferize(root: Operation, options: Options) -> Outcome:
    """Bufferize the ops under `root` that the options allow."""
    context = Context(options)
    graph = CallGraph(root)
    context.exempt = tensor_boundaries(graph)
    builder = MemRefBuilder(context)
    statistics: Counter[str] = Counter()
    scopes = list(_scopes(root, context))
    for scope, analysis in _analyse_scopes(scopes, context):
        flow = analysis.flow if analysis else Dataflow(scope, context)
        out_of_place = _insert_planned_copies(analysis, builder) if analysis else _copy_each_write(flow, builder)
        statistics["num-tensor-in-place"] += len(flow.accesses) - out_of_place
        statistics["num-tensor-out-of-place"] += out_of_place
    for scope, order in scopes:
        if order:
            _rewrite_functions(order, graph, builder)
        else:
            rewrite_in_place(scope, builder)
    statistics["num-buffer-alloc"] = len(builder.allocations)
    return Outcome(builder.allocations, statistics)


def _insert_planned_copies(analysis: Analysis, builder: MemRefBuilder) -> int:
    """Returns the number of operands that are out of place, as does `_copy_each_write`."""
    yields = non_equivalent_yields(analysis) if builder.options.copy_back_in_loops else []
    insert_copies(planned_copies(analysis) + copies_of_inits(yields, analysis), builder)
    copy_back(yields)
    return len(analysis.copies)


def _copy_each_write(flow: Dataflow, builder: MemRefBuilder) -> int:
    insert_copies(copies := copies_before_writes(flow), builder)
    return len(copies)


def _rewrite_functions(order: CallOrder, graph: CallGraph, builder: MemRefBuilder) -> None:
    infers = builder.options.function_boundary_type_conversion == "infer-layout-map"
    called = {callee for callees in order.callees.values() for callee in callees}
    already_called: set[FuncOp] = set()
    for function in order.functions:
        has_tensors = tensor_positions(function.signature.inputs + function.signature.results)
        rewrite_in_place(function, builder)
        already_called.update(order.callees[function])
        # The users of a function without tensors are not rewritten, so they keep the types that they have.
        is_fixed = function in builder.context.exempt or (not has_tensors and graph.users[function])
        # A recursive call has been given the declared result types by now.
        if infers and function not in already_called and not is_fixed:
            infer_result_layouts(function, called)
        drop_tensor_attributes(function)
