"""Who depends on a function's signature. A pass may change it only if it can update them all."""

from mlopt.analysis.call_graph import CallGraph
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import CallLike
from mlopt.ir import Operation, TensorLikeType
from mlopt.ods import UnregisteredOp


def updatable_calls(function: Operation, graph: CallGraph) -> list[CallLike] | None:
    """The calls to `function`. None if an op takes its address, or names it to an end that is not known."""
    calls = list(filter(_fits_any_signature, graph.calls_to(function)))
    return calls if len(calls) == len(graph.users[function]) else None


def _fits_any_signature(call: CallLike) -> bool:
    """Whether its operands end with any number of arguments, and it has any number of results."""
    definition, arguments = call.definition, call.argument_uses
    if definition.has_segments or [field.arity for field in definition.results] != ["variadic"]:
        return False
    return any(last.arity == "variadic" and last.uses(call) == arguments for last in definition.operands[-1:])


def tensor_boundaries(graph: CallGraph) -> set[Operation]:
    """Each function that an unknown op on tensors names, with its returns and calls. That op passes no buffers."""
    kept = [f for f, users in graph.users.items() if isinstance(f, FuncOp) and any(map(_is_unknown_on_tensors, users))]
    return {op for function in kept for op in (function, *function.returns, *graph.calls_to(function))}


def _is_unknown_on_tensors(op: Operation) -> bool:
    types = op.operand_types + op.result_types
    return isinstance(op, UnregisteredOp) and any(isinstance(type, TensorLikeType) for type in types)
