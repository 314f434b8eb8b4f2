"""Who depends on a function's signature. A pass may change it only if it can update them all."""

from mlopt.analysis.call_graph import CallGraph
from mlopt.dialects.func.ops import CallOp, FuncOp
from mlopt.ir import Operation, TensorType
from mlopt.ods import UnregisteredOp


def updatable_calls(function: Operation, graph: CallGraph) -> list[CallOp] | None:
    """The calls to `function`. None if an op takes its address, or names it to an end that is not known."""
    calls = [call for call in graph.calls_to(function) if isinstance(call, CallOp)]
    return calls if len(calls) == len(graph.users[function]) else None


def tensor_boundaries(graph: CallGraph) -> set[Operation]:
    """Each function that an unknown op on tensors names, with its returns and calls. That op passes no buffers."""
    kept = [f for f, users in graph.users.items() if isinstance(f, FuncOp) and any(map(_is_unknown_on_tensors, users))]
    return {op for function in kept for op in (function, *function.returns, *graph.calls_to(function))}


def _is_unknown_on_tensors(op: Operation) -> bool:
    return isinstance(op, UnregisteredOp) and any(isinstance(t, TensorType) for t in op.operand_types + op.result_types)
