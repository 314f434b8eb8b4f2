"""Packing the temporaries of each function into one arena per memory space.

Invariant: two buffers share bytes of an arena only if the periods in which they are needed do not meet.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import natural_alignment, size_of
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.func.callers import updatable_calls
from mlopt.dialects.func.ops import CallOp, FuncOp
from mlopt.dialects.memref.ops import AllocOp, DeallocOp, ViewOp
from mlopt.interfaces import CallLike, constant_int, data_layout
from mlopt.ir import (
    Attribute,
    Builder,
    DictionaryAttr,
    FunctionType,
    InsertPoint,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    Value,
    types_of,
)
from mlopt.memory.planning.temporaries import Obstacle, obstacles_in
from mlopt.memory.planning.usage import Usage, usages_in
from mlopt.packing import Item, extent, find_fault, pack, peak_of

_BYTE = IntegerType(8)
_MAX_SIZE = 2**63 - 1
_MAX_LISTED = 10


class Arena(NamedTuple):
    """`buffers`, `items` and `offsets` run in parallel."""

    buffers: Sequence[Value]
    items: Sequence[Item]
    offsets: Sequence[int]

    @property
    def size(self) -> int:
        return extent(self.items, self.offsets)

    @property
    def alignment(self) -> int:
        return max(item.alignment for item in self.items)

    @property
    def type(self) -> MemRefType:
        return MemRefType(_BYTE, (self.size,), None, self.buffers[0].type_as(MemRefType).space)


class Plan(NamedTuple):
    function: FuncOp
    arenas: list[Arena]
    left: dict[Value, Obstacle]
    """The buffers that stay on the heap."""
    takes_arenas: bool


def plan_memory(
    root: Operation, analyses: Analyses, alignment: int, limit: int | None, as_argument: bool
) -> Iterator[Plan]:
    """Rewrite each function in turn, and yield what was done to it."""
    graph = analyses.get(CallGraph, root)
    for usage in usages_in(root, analyses):
        function, obstacles = usage.function, obstacles_in(usage)
        by_space: defaultdict[Attribute | None, list[Value]] = defaultdict(list)
        for buffer in (buffer for buffer, obstacle in obstacles.items() if not obstacle):
            by_space[buffer.type_as(MemRefType).space].append(buffer)
        arenas = [_packed(buffers, usage, alignment) for buffers in by_space.values()]
        for arena in arenas:
            _check_size(arena, function, _MAX_SIZE if limit is None else min(limit, _MAX_SIZE))
        # A recursive function would need an arena that holds itself.
        calls = updatable_calls(function, graph) if as_argument and function not in graph.recursive else None
        _rewrite(usage, arenas, calls)
        left = {buffer: obstacle for buffer, obstacle in obstacles.items() if obstacle}
        yield Plan(function, arenas, left, calls is not None)


def views_into(buffer: Value) -> dict[Value, int]:
    """If `buffer` is an arena, the buffers in it with their offsets: nothing but static views may use it."""
    views: dict[Value, int] = {}
    for op in (use.op for use in buffer.use_set if not isinstance(use.op, DeallocOp)):
        if not isinstance(op, ViewOp) or op.sizes or (offset := constant_int(op.byte_shift)) is None:
            return {}
        views[op.result] = offset
    return views if size_of(buffer) is not None else {}


def _packed(buffers: Sequence[Value], usage: Usage, alignment: int) -> Arena:
    items, layout = [], data_layout(usage.function)
    for buffer in buffers:
        assert isinstance(buffer.op, AllocOp)
        strictest = max(alignment, buffer.op.alignment or 1, natural_alignment(buffer.op.memref.type.element, layout))
        items.append(Item(*usage.needed(buffer), size_of(buffer) or 0, strictest))
    arena = Arena(buffers, items, pack(items))
    if fault := find_fault(items, arena.offsets, arena.size):
        raise AssertionError(f"invalid packing: {fault}")
    return arena


def _check_size(arena: Arena, function: FuncOp, limit: int) -> None:
    if arena.size <= limit:
        return
    peak = peak_of(arena.items)
    error = function.loc.error(
        f"the arena of @{function.sym_name} needs {arena.size} bytes, over the limit of {limit}; "
        f"{peak.size} bytes are live at the peak"
    )
    live = [(item.size, it) for item, it in zip(arena.items, arena.buffers, strict=True) if item.is_live_at(peak.time)]
    live.sort(key=lambda pair: -pair[0])
    for size, buffer in live[:_MAX_LISTED]:
        origin = f", from {buffer.loc.origin.body(str)}" if buffer.loc.origin else ""
        error.hint(f"live at the peak: {size} bytes of '{buffer.type}'{origin}", buffer.loc.span)
    if rest := live[_MAX_LISTED:]:
        error.hint(f"and {len(rest)} more, of {sum(size for size, _ in rest)} bytes in all")
    raise error


def _rewrite(usage: Usage, arenas: Sequence[Arena], calls: Sequence[CallLike] | None) -> None:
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
    builder = Builder(InsertPoint.start_of(function.body.entry), function.loc)
    offsets = {offset: index_value(builder, offset) for offset in sorted({n for it in arenas for n in it.offsets})}
    for arena in arenas:
        memory = _allocate(arena, function, builder) if calls is None else _receive(arena, function, calls)
        for buffer, offset in zip(arena.buffers, arena.offsets, strict=True):
            assert buffer.op
            view = ViewOp(source=memory, byte_shift=offsets[offset], sizes=[], result=buffer.type)
            buffer.replace_all_uses_with(Builder().move_before(buffer.op).value(view))
    for buffer in planned:
        assert buffer.op
        buffer.op.erase()


def _is_finished(arena: Arena, usage: Usage) -> bool:
    (buffer,) = arena.buffers
    is_aligned = isinstance(buffer.op, AllocOp) and buffer.op.alignment == arena.alignment
    return is_aligned and usage.ranges.is_freed(buffer) and bool(views_into(buffer))


def _new_memory(arena: Arena, builder: Builder) -> Value:
    return builder.value(AllocOp(alignment=arena.alignment, memref=arena.type))


def _allocate(arena: Arena, function: FuncOp, builder: Builder) -> Value:
    memory = _new_memory(arena, builder)
    for block in function.body.blocks:
        if not block.successors:
            Builder().move_before(block.terminator).add(DeallocOp(memref=memory))
    return memory


def _receive(arena: Arena, function: FuncOp, calls: Sequence[CallLike]) -> Value:
    """Each call gets a temporary to pass, which joins the caller's own arena when the caller's turn comes."""
    entry = function.body.entry
    attrs = function.arg_attrs or [DictionaryAttr()] * len(entry.args)
    function.arg_attrs = [*attrs, DictionaryAttr.of({"llvm.align": IntegerAttr(arena.alignment)})]
    argument = entry.add_arg(arena.type, function.loc)
    function.function_type = FunctionType(types_of(entry.args), function.function_type.results)
    for call in calls:
        memory = _new_memory(arena, Builder().move_before(call))
        if isinstance(call, CallOp) and call.arg_attrs:
            call.arg_attrs = [*call.arg_attrs, DictionaryAttr()]
        call.set_operands([*call.operands, memory])
        Builder(InsertPoint.after(call), call.loc).add(DeallocOp(memref=memory))
    return argument
