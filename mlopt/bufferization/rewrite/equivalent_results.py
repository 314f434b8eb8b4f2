"""Drops the results of a function that are just one of its own buffer arguments."""

from collections.abc import Sequence

from mlopt.analysis.aliases import view_chain
from mlopt.analysis.call_graph import CallGraph
from mlopt.dialects.func.callers import updatable_calls
from mlopt.dialects.func.ops import CallOp, FuncOp, unless_all_empty
from mlopt.dialects.memref.ops import CastOp
from mlopt.interfaces import CallLike, donation
from mlopt.ir import BaseMemRefType, FunctionType, Operation, Value
from mlopt.rewrite import Rewriter


def drop_equivalent_results(module: Operation, public_too: bool = False, donated_too: bool = False) -> None:
    """A public function's callers are out of sight, so its signature records where each dropped result is.

    It loses results only if `public_too`, or if `donated_too` and their arguments are marked as donated.
    """
    graph = CallGraph(module)
    for function in module.regions[0].ops():
        if not isinstance(function, FuncOp) or (calls := updatable_calls(function, graph)) is None:
            continue
        if not (arguments := _returned_arguments(function)):
            continue
        is_public = function.visibility == "public"
        if is_public and not public_too:
            arguments = {r: a for r, a in arguments.items() if donated_too and donation.is_donated(function, a)}
        is_recorded = is_public or bool(donation.requested_results(function) or donation.results_in_arguments(function))
        if is_recorded:
            arguments = _recordable(function, arguments)
        if arguments:
            records = donation.records_after_moving(function, arguments)
            _drop_results(function, calls, arguments)
            if is_recorded:
                donation.record_results(function, records)


def _recordable(function: FuncOp, arguments: dict[int, int]) -> dict[int, int]:
    """A buffer argument can name one result: the one that it asks for, or else the first."""
    requested, taken = donation.requested_results(function), set(donation.results_in_arguments(function).values())
    chosen = {}
    for result, argument in sorted(arguments.items(), key=lambda pair: requested.get(pair[0]) != pair[1]):
        if argument not in taken and isinstance(function.signature.inputs[argument], BaseMemRefType):
            chosen[result] = argument
            taken.add(argument)
    return chosen


def _uncast(value: Value) -> Value:
    for view in view_chain(value):
        if not isinstance(view, CastOp):
            break
        value = view.source
    return value


def _returned_arguments(function: FuncOp) -> dict[int, int]:
    """For each result that every return takes from one argument, the position of that argument."""
    found = {}
    for index, returned in enumerate(zip(*(op.values for op in function.returns), strict=True)):
        first, *others = map(_uncast, returned)
        if first.op is None and first.block.is_entry and all(other is first for other in others):
            found[index] = first.index
    return found


def _drop_results(function: FuncOp, calls: Sequence[CallLike], arguments: dict[int, int]) -> None:
    kept = [index for index in range(len(function.signature.results)) if index not in arguments]
    types = tuple(function.signature.results[index] for index in kept)
    function.function_type = FunctionType(function.signature.inputs, types)
    if attrs := function.res_attrs:
        function.res_attrs = unless_all_empty([attrs[index] for index in kept])
    for op in function.returns:
        op.values = [op.values[index] for index in kept]
    rewriter = Rewriter()
    for call in calls:
        shorter = rewriter.move_before(call).add(call.rebuild(call.operands, types))
        if isinstance(shorter, CallOp) and (attrs := shorter.res_attrs):
            shorter.res_attrs = unless_all_empty([each for index, each in enumerate(attrs) if index not in arguments])
        results = iter(shorter.results)
        replacements = []
        for old in call.results:
            new = call.argument_uses[arguments[old.index]].value if old.index in arguments else next(results)
            replacements.append(new if new.type is old.type else rewriter.value(CastOp(source=new, dest=old.type)))
        rewriter.replace(call, replacements)
