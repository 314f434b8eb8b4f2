"""The memory that a function needs beside its arenas, and that a limit on them therefore does not bound."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mlopt.analysis.aliases import allocation_of, buffers_among, is_heap_allocation
from mlopt.analysis.sizes import byte_size
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import CallLike, data_layout
from mlopt.ir import Operation, TensorType, Value
from mlopt.memory.planning.arenas import Plan
from mlopt.memory.planning.usage import Program


class Outsider(NamedTuple):
    op: Operation
    what: str


def memory_outside(root: Operation, plans: Sequence[Plan], limit: int) -> Iterator[tuple[FuncOp, list[Outsider]]]:
    """Each function that has any such memory. `plans` has callees first."""
    program = Program(root)
    held: dict[FuncOp, int] = {}
    """The bytes of arena that a call of each function allocates, with those of the calls that it makes."""
    for plan in plans:
        function, own = plan.function, max((arena.size for arena in plan.arenas), default=0)
        found = [*_buffers(plan), *_tensors(function)]
        deepest = 0
        for call in function.find_all(CallLike):
            callee = program.definition(call, call.callee_name)
            if callee is None:
                if buffers_among(call.results):
                    found.append(Outsider(call, "a buffer comes from a function whose body is not known"))
            elif callee not in held:
                if own:
                    found.append(Outsider(call, "each level of this recursion has an arena of its own"))
            elif held[callee]:
                deepest = max(deepest, held[callee])
                if own and own + held[callee] > limit:
                    what = f"this call holds {held[callee]} bytes of arena on top of the caller's {own}"
                    found.append(Outsider(call, what))
        held[function] = deepest + (0 if plan.takes_arenas else own)
        if found:
            yield function, found


def _buffers(plan: Plan) -> Iterator[Outsider]:
    for op in plan.function.walk():
        for buffer in filter(allocation_of, buffers_among(op.results)):
            if obstacle := plan.left.get(buffer):
                yield Outsider(op, f"{_described(buffer)} stays on the heap, since {obstacle.value}")
            elif not is_heap_allocation(buffer):
                yield Outsider(op, f"{_described(buffer)} is on the stack")
            elif not isinstance(op, AllocOp):
                yield Outsider(op, f"{_described(buffer)} stays on the heap, since '{op.name}' allocates it")


def _described(buffer: Value) -> str:
    size = byte_size(buffer.type, data_layout(buffer))
    return f"a '{buffer.type}'" + ("" if size is None else f" of {size} bytes")


def _tensors(function: FuncOp) -> list[Outsider]:
    """The first one stands for all."""
    ops = (op for op in function.walk() if any(isinstance(type, TensorType) for type in op.result_types))
    return [Outsider(op, "tensors count only once they are bufferized") for op in islice(ops, 1)]
