"""The memory that a function needs beside its arenas, and that a limit on them therefore does not bound."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mlopt.analysis.aliases import allocation_of, buffers_among, is_heap_allocation
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.sizes import size_of
from mlopt.analysis.symbolic import largest
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import CallLike
from mlopt.ir import Operation, TensorLikeType, Value
from mlopt.memory.planning.arenas import Plan


class Unbounded(NamedTuple):
    op: Operation
    what: str


def memory_outside(graph: CallGraph, plans: Sequence[Plan], limit: int) -> Iterator[tuple[FuncOp, list[Unbounded]]]:
    """Each function that has any such memory. `plans` has callees first."""
    held: dict[Operation, int] = {}
    """The bytes of arena that a call of each function allocates, with those of the calls that it makes."""
    for plan in plans:
        function, own = plan.function, max((arena.gated_size for arena in plan.arenas), default=0)
        found = [*_dynamic_arenas(plan, graph), *_buffers(plan), *_tensors(function)]
        deepest = 0
        for call in function.find_all(CallLike):
            callee = graph.definition(call)
            if callee is None:
                if buffers_among(call.results):
                    found.append(Unbounded(call, "a buffer comes from a function whose body is not known"))
            elif callee not in held:
                if own:
                    found.append(Unbounded(call, "each level of this recursion has an arena of its own"))
            elif held[callee]:
                deepest = max(deepest, held[callee])
                if own and own + held[callee] > limit:
                    what = f"this call holds {held[callee]} bytes of arena on top of the caller's {own}"
                    found.append(Unbounded(call, what))
        held[function] = deepest + (0 if plan.takes_arenas else own)
        if found:
            yield function, found


def _dynamic_arenas(plan: Plan, graph: CallGraph) -> Iterator[Unbounded]:
    """One that only the calls in the module supply is part of their arenas."""
    function = plan.function
    if not (plan.takes_arenas and function.visibility == "private" and graph.calls_to(function)):
        for arena in plan.arenas:
            if largest(arena.size) is None:
                names = ", ".join(str(it) for it in arena.size.parameters if it.bound is None)
                yield Unbounded(function, f"its arena grows with {names}; --bound-arguments gives it a largest size")


def _buffers(plan: Plan) -> Iterator[Unbounded]:
    for op in plan.function.walk():
        for buffer in filter(allocation_of, buffers_among(op.results)):
            if obstacle := plan.left.get(buffer):
                yield Unbounded(op, f"{_described(buffer)} stays on the heap, since {obstacle.value}")
            elif not is_heap_allocation(buffer):
                yield Unbounded(op, f"{_described(buffer)} is on the stack")
            elif not isinstance(op, AllocOp):
                yield Unbounded(op, f"{_described(buffer)} stays on the heap, since '{op.name}' allocates it")


def _described(buffer: Value) -> str:
    size = size_of(buffer)
    return f"a '{buffer.type}'" + ("" if size is None else f" of {size} bytes")


def _tensors(function: FuncOp) -> list[Unbounded]:
    """The first one stands for all."""
    ops = (op for op in function.walk() if any(isinstance(type, TensorLikeType) for type in op.result_types))
    return [Unbounded(op, "tensors count only once they are bufferized") for op in islice(ops, 1)]
