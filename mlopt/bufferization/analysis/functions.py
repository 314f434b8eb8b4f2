"""Analyses functions callees first, so that each call knows what its callee does.

Invariant: a summary covers all that its function may do, so a caller never has to look inside.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import NamedTuple

from mlopt.analysis.aliases import is_function_argument
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import leaves_first, strong_components
from mlopt.bufferization.analysis.in_place import Analysis
from mlopt.dialects.func.ops import CallOp, FuncOp
from mlopt.interfaces.bufferization.accesses import FunctionSummary
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.tensors import is_tensor, tensor_positions, touches_tensors
from mlopt.ir import Operation, StringAttr, Value


class CallOrder(NamedTuple):
    acyclic: list[FuncOp]
    """The functions that reach no recursion, callees first."""
    cyclic: list[list[FuncOp]]
    """The rest, in groups that call each other, callees first."""
    callees: dict[FuncOp, list[FuncOp]]

    @property
    def functions(self) -> list[FuncOp]:
        return self.acyclic + [function for group in self.cyclic for function in group]


def call_order(module: Operation) -> CallOrder:
    """Only calls that pass or return tensors count."""
    graph, functions = CallGraph(module), [op for op in module.regions[0].ops() if isinstance(op, FuncOp)]
    callees = {
        function: [f for f in graph.callees(function, touches_tensors) if isinstance(f, FuncOp) and f.parent is module]
        for function in functions
    }
    acyclic = dict.fromkeys(leaves_first(functions, callees.__getitem__))
    rest = {f: [callee for callee in callees[f] if callee not in acyclic] for f in functions if f not in acyclic}
    return CallOrder(list(acyclic), strong_components(rest, rest.__getitem__)[::-1], callees)


def analyse_functions(order: CallOrder, context: Context) -> Iterator[tuple[FuncOp, Analysis | None]]:
    """Each function with its analysis, or None if the options exempt it. Fills `context.summaries`."""
    for function in order.acyclic:
        analysis = _analyse(function, context)
        context.summaries[function] = _summarize(function, analysis)
        yield function, analysis
    for group in order.cyclic:
        context.recursive.update(group)
        yield from _analyse_together(group, order, context).items()


def _analyse(function: FuncOp, context: Context) -> Analysis | None:
    is_exempt = context.options.copy_before_write or function.sym_name in context.options.no_analysis_func_filter
    return None if is_exempt else Analysis(function, context)


def _analyse_together(group: list[FuncOp], order: CallOrder, context: Context) -> dict[FuncOp, Analysis | None]:
    """Assume that the calls in `group` do nothing, and widen each summary until it covers what its function does.

    By induction on the depth of calls, summaries that cover their functions under one another are right.
    """
    callers: dict[FuncOp, list[FuncOp]] = defaultdict(list)
    for function in group:
        context.summaries[function] = _first_assumption(function)
        for callee in order.callees[function]:
            callers[callee].append(function)
    analyses: dict[FuncOp, Analysis | None] = dict.fromkeys(group)
    pending = OrderedDict.fromkeys(group)
    while pending:
        function, _ = pending.popitem(last=False)
        analyses[function] = _analyse(function, context)
        assumed = context.summaries[function]
        context.summaries[function] = _widened(assumed, _summarize(function, analyses[function]))
        if context.summaries[function] != assumed:
            pending.update(dict.fromkeys(callers[function]))
    return analyses


def _first_assumption(function: FuncOp) -> FunctionSummary:
    """A function that always calls itself never returns. It keeps the worst case, which mlir-opt assumes of all."""
    if any(isinstance(op, CallOp) and op.callee == function.sym_name for op in function.body.entry):
        return FunctionSummary.opaque(function, fresh=True)
    return FunctionSummary(set(), set(), {n: [] for n in tensor_positions(function.signature.inputs)}, {}, set(), [])


def _widened(old: FunctionSummary, new: FunctionSummary) -> FunctionSummary:
    """No result counts as equivalent to an argument, since that is a promise and not a possibility."""
    return FunctionSummary(
        reads=old.reads | new.reads,
        writes=old.writes | new.writes,
        aliases={index: sorted({*results, *new.aliases[index]}) for index, results in old.aliases.items()},
        equivalent={},
        read_only=old.read_only | new.read_only,
        shared=sorted({*old.shared, *new.shared}),
    )


def _summarize(function: FuncOp, analysis: Analysis | None) -> FunctionSummary:
    if analysis is None or function.is_declaration:
        summary = FunctionSummary.opaque(function, fresh=function.is_declaration)
    else:
        summary = _from_analysis(function, analysis)
    for index in tensor_positions(function.signature.inputs):
        if isinstance(declared := function.argument_attr(index, "bufferization.access"), StringAttr):
            for word, indices in (("read", summary.reads), ("write", summary.writes)):
                (indices.add if word in declared.value else indices.discard)(index)
    return summary


def _from_analysis(function: FuncOp, analysis: Analysis) -> FunctionSummary:
    args: list[Value] = [arg for arg in function.body.entry.args if is_tensor(arg)]
    returns = function.returns
    returned = {index: [op.values[index] for op in returns] for index in tensor_positions(function.signature.results)}
    summary = FunctionSummary(
        reads={arg.index for arg in args if analysis.flow.is_read(arg)},
        writes={arg.index for arg in args if analysis.is_written(arg)},
        aliases={arg.index: [] for arg in args},
        equivalent={},
        read_only=set(),
        shared=_shared_results(returned, analysis),
    )
    args_in = defaultdict[Hashable, list[Value]](list)
    for arg in args:
        args_in[analysis.class_of(arg)].append(arg)
    read_only = _read_only_classes(analysis) if returned else set()
    for index, values in returned.items():
        classes = dict.fromkeys(map(analysis.class_of, values))
        for arg in [arg for each in classes for arg in args_in[each]]:
            summary.aliases[arg.index].append(index)
            if all(analysis.are_equivalent(value, arg) for value in values):
                summary.equivalent[index] = arg.index
        if not read_only.isdisjoint(classes):
            summary.read_only.add(index)
    return summary


def _read_only_classes(analysis: Analysis) -> set[Hashable]:
    """Whether an argument may be written is the caller's to know, so that does not count."""
    return {
        analysis.class_of(value)
        for value in analysis.flow.values
        if not (analysis.is_writable(value) or is_function_argument(value) or value in analysis.flow.writable)
    }


def _shared_results(returned: dict[int, list[Value]], analysis: Analysis) -> list[tuple[int, int]]:
    """The pairs of results for which some return gives two values of one class."""
    groups = defaultdict[Hashable, list[int]](list)
    for index, values in returned.items():
        for number, value in enumerate(values):
            groups[number, analysis.class_of(value)].append(index)
    return sorted({pair for group in groups.values() for pair in combinations(group, 2)})
