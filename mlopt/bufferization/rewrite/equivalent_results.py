"""Drops the results of a function that are just one of its own buffer arguments."""

from collections import defaultdict
from collections.abc import Sequence

from mlopt.dialects.func.ops import CallOp, ConstantOp, FuncOp, unless_all_empty
from mlopt.dialects.memref.ops import CastOp
from mlopt.ir import BaseMemRefType, FunctionType, Operation, Value
from mlopt.rewrite import Rewriter


def drop_equivalent_results(module: Operation, public_too: bool = False) -> None:
    """A public function's callers are out of sight, so it loses only buffers, and only if `public_too`."""
    functions = [op for region in module.regions for op in region.ops() if isinstance(op, FuncOp)]
    calls: dict[str, list[CallOp]] = defaultdict(list)
    referenced = set()
    for op in (nested for function in functions for nested in function.walk()):
        if isinstance(op, CallOp):
            calls[op.callee].append(op)
        elif isinstance(op, ConstantOp):
            referenced.add(op.value)
    for function in functions:
        arguments, inputs = _returned_arguments(function), function.signature.inputs
        if function.visibility == "public":
            arguments = {r: a for r, a in arguments.items() if public_too and isinstance(inputs[a], BaseMemRefType)}
        if arguments and function.sym_name not in referenced:
            _drop_results(function, calls[function.sym_name], arguments)


def _uncast(value: Value) -> Value:
    while cast := value.defined_by(CastOp):
        value = cast.source
    return value


def _returned_arguments(function: FuncOp) -> dict[int, int]:
    """For each result that every return takes from one argument, the position of that argument."""
    found = {}
    for index, returned in enumerate(zip(*(op.values for op in function.returns), strict=True)):
        first, *others = map(_uncast, returned)
        if first.op is None and first.block.is_entry and all(other is first for other in others):
            found[index] = first.index
    return found


def _drop_results(function: FuncOp, calls: Sequence[CallOp], arguments: dict[int, int]) -> None:
    kept = [index for index in range(len(function.signature.results)) if index not in arguments]
    types = tuple(function.signature.results[index] for index in kept)
    function.function_type = FunctionType(function.signature.inputs, types)
    if attrs := function.res_attrs:
        function.res_attrs = unless_all_empty([attrs[index] for index in kept])
    for op in function.returns:
        op.values = [op.values[index] for index in kept]
    rewriter = Rewriter()
    for call in calls:
        results = iter(rewriter.move_before(call).add(call.rebuild(call.operands, types)).results)
        replacements = []
        for old in call.results:
            new = call.arguments[arguments[old.index]] if old.index in arguments else next(results)
            replacements.append(new if new.type is old.type else rewriter.value(CastOp(source=new, dest=old.type)))
        rewriter.replace(call, replacements)
