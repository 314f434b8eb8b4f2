"""Moving the temporaries of each function into one arena per memory space.

Invariant: buffers that are live at once share no bytes, and an arena outlives all its views.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.manager import Analyses
from mlopt.analysis.symbolic import constant, has_bounds, largest
from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.func.callers import updatable_calls
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp, DeallocOp, ViewOp
from mlopt.interfaces import CallLike, Symbols
from mlopt.ir import Builder, Location, MemRefType, Operation, Value
from mlopt.memory.planning.arguments import receive
from mlopt.memory.planning.arithmetic import Calculator
from mlopt.memory.planning.bounding import assert_bounds
from mlopt.memory.planning.layout import Arena, lay_out
from mlopt.memory.planning.results import allocate_results_in_callers
from mlopt.memory.planning.temporaries import Obstacle, movable_by_space, obstacles_in
from mlopt.memory.planning.usage import Usage, usages_in
from mlopt.packing import Effort, peak_of
from mlopt.packing.problem import align_up

_MAX_SHARED_ATOMS = 256
_MAX_SIZE = 2**63 - 1
_MAX_LISTED = 10


class Plan(NamedTuple):
    function: FuncOp
    arenas: list[Arena]
    left: dict[Value, Obstacle]
    """The buffers that stay on the heap."""
    takes_arenas: bool


def plan_memory(
    root: Operation, analyses: Analyses, alignment: int, limit: int | None, as_argument: bool, effort: Effort = "normal"
) -> Iterator[Plan]:
    """Rewrite each function in turn, and yield what was done to it."""
    allocate_results_in_callers(root, analyses)
    graph, symbols = analyses.get(CallGraph, root), Symbols()
    for usage in usages_in(root, analyses):
        function, obstacles = usage.function, obstacles_in(usage)
        arenas = [lay_out(buffers, usage, alignment, effort) for buffers in movable_by_space(obstacles)]
        for arena in arenas:
            _check_size(arena, function, _MAX_SIZE if limit is None else min(limit, _MAX_SIZE), effort)
        calls = None if function is root else _supplying_calls(function, arenas, graph, as_argument)
        _rewrite(usage, arenas, calls, symbols)
        left = {buffer: obstacle for buffer, obstacle in obstacles.items() if obstacle}
        yield Plan(function, arenas, left, calls is not None)


def _supplying_calls(
    function: FuncOp, arenas: Sequence[Arena], graph: CallGraph, always: bool
) -> list[CallLike] | None:
    """The calls that are to pass the function its arenas. None if it allocates them itself."""
    # A recursive function would need an arena that holds itself.
    if not (always or function.visibility == "private") or function in graph.recursive:
        return None
    calls = updatable_calls(function, graph)
    # Each caller's formula holds those of its callees, so a tree of calls could make them grow without end.
    is_small = all(len(arena.size.atoms()) <= _MAX_SHARED_ATOMS for arena in arenas)
    return calls if always or (calls and is_small) else None


def _check_size(arena: Arena, function: FuncOp, limit: int, effort: Effort) -> None:
    if arena.gated_size <= limit:
        return
    peak = peak_of(arena.items)
    needed = f"{arena.gated_size} bytes"
    if largest(arena.size) is None:
        needed = f"at least {needed}"
    elif not all(buffer.type_as(MemRefType).has_static_shape for buffer in arena.buffers):
        needed += " at the bounds" * has_bounds(function)
    error = function.loc.error(
        f"the arena of @{function.sym_name} needs {needed}, over the limit of {limit}; "
        f"{peak.size} bytes are live at the peak"
    )
    live = [(item.size, it) for item, it in zip(arena.items, arena.buffers, strict=True) if item.is_live_at(peak.time)]
    with_live_buffers(error, [(size, f"'{buffer.type}'", buffer.loc) for size, buffer in live])
    if effort == "normal" and arena.size.as_int and sum(align_up(size, arena.alignment) for size, _ in live) <= limit:
        error.hint("the peak is within the limit, so effort=high may find a packing that is too")
    raise error


def with_live_buffers(error: DiagnosticError, live: Sequence[tuple[int, str, Location]]) -> DiagnosticError:
    """Name the largest buffers at the peak, each given by its bytes, what it is, and its place."""
    live = sorted(live, key=lambda buffer: -buffer[0])
    for size, what, loc in live[:_MAX_LISTED]:
        loc.hint(error, f"live at the peak: {size} bytes of {what}")
    if rest := live[_MAX_LISTED:]:
        error.hint(f"and {len(rest)} more, of {sum(size for size, _, _ in rest)} bytes in all")
    return error


def _rewrite(usage: Usage, arenas: Sequence[Arena], calls: Sequence[CallLike] | None, symbols: Symbols) -> None:
    """`calls` are those to the function if it is to take its arenas as arguments, and else None."""
    function = usage.function
    if calls is None:
        # An arena needs no arena around it.
        arenas = [arena for arena in arenas if arena.buffers[1:] or not _is_finished(arena, usage)]
    planned = [buffer for arena in arenas for buffer in arena.buffers]
    staying = usage.freed_with_others(planned)
    for free in usage.frees:
        if free.memref not in staying:
            free.erase()
    builder = Builder(assert_bounds(function), function.loc)
    calculator = Calculator(builder, function.body.entry.args)
    for number in sorted({n for arena in arenas for offset in arena.offsets if (n := offset.as_int) is not None}):
        calculator.value(constant(number))
    for arena in arenas:
        offsets = [calculator.value(offset) for offset in arena.offsets]
        if calls is None:
            memory = _allocate(arena, function, builder, calculator)
        else:
            memory = receive(arena, function, calls, symbols)
        for buffer, offset in zip(arena.buffers, offsets, strict=True):
            assert isinstance(buffer.op, AllocOp)
            view = ViewOp(source=memory, byte_shift=offset, sizes=buffer.op.dynamic_sizes, result=buffer.type)
            buffer.replace_all_uses_with(Builder().move_before(buffer.op).value(view))
    for buffer in planned:
        assert buffer.op
        buffer.op.erase()


def _is_finished(arena: Arena, usage: Usage) -> bool:
    (buffer,) = arena.buffers
    is_aligned = isinstance(buffer.op, AllocOp) and buffer.op.alignment == arena.alignment
    users = [op for op in buffer.users if not isinstance(op, DeallocOp)]
    return is_aligned and usage.ranges.is_freed(buffer) and bool(users) and all(isinstance(op, ViewOp) for op in users)


def _allocate(arena: Arena, function: FuncOp, builder: Builder, calculator: Calculator) -> Value:
    sizes = [calculator.value(arena.size)] if arena.size.as_int is None else []
    memory = builder.value(AllocOp(dynamic_sizes=sizes, alignment=arena.alignment, memref=arena.type))
    for block in function.body.blocks:
        if not block.successors:
            Builder().move_before(block.terminator).add(DeallocOp(memref=memory))
    return memory
