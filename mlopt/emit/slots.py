"""Room in the arena for the buffers whose lifetime the planner cannot bound. Each gets bytes that no other buffer has.

When an allocation runs again, its earlier buffers live on only in the values that control flow has passed them to. With
one slot more than there are such values in scope, one slot is always free, and their addresses tell which.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

from mlopt.analysis.aliases import BufferFlow
from mlopt.analysis.dominance import Dominance
from mlopt.analysis.graphs import postorder
from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import natural_alignment
from mlopt.analysis.symbolic import SymbolicSizes
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp, ExtractAlignedPointerAsIndexOp, ViewOp
from mlopt.emit.prepare import allocation_behind
from mlopt.interfaces import data_layout
from mlopt.interfaces.arenas import ALIGNMENT
from mlopt.ir import I8, INDEX, IntegerAttr, MemRefType, Value
from mlopt.memory.planning.arguments import append_arguments
from mlopt.memory.planning.temporaries import Obstacle
from mlopt.rewrite import Rewriter


def give_slots(function: FuncOp, left: Mapping[Value, Obstacle]) -> None:
    """Turn each buffer that the planner `left`, and that is not a result, into views of further arena arguments."""
    results = {allocation_behind(value) for last in function.returns for value in last.values}
    allocations = [buffer.op for buffer in left if buffer not in results and isinstance(buffer.op, AllocOp)]
    if not allocations:
        return
    analyses, dominance, rewriter = Analyses(), Dominance(), Rewriter()
    flow, sizes = analyses.get(BufferFlow, function), analyses.get(SymbolicSizes, function)
    needs = [(op, _most_bytes(op, sizes, left[op.memref]), _holders(op, flow, dominance)) for op in allocations]
    # A holder is never an allocation, so none is replaced here.
    for op, size, holders in needs:
        rewriter.move_before(op)
        slots = [_new_slot(op, size, function, rewriter) for _ in range(len(holders) + 1)]
        rewriter.replace(op, _first_free(slots, holders, rewriter))


def _most_bytes(op: AllocOp, sizes: SymbolicSizes, obstacle: Obstacle) -> int:
    size = sizes.bytes_at_bounds(op.memref) if op.memref.type.layout is None else None
    if size is None:
        error = op.loc.error(f"this '{op.memref.type}' has no place in the arena, since {obstacle.value}")
        raise error.hint("the C that --emit-c writes has no heap")
    return size


def _holders(op: AllocOp, flow: BufferFlow, dominance: Dominance) -> list[Value]:
    """The arguments of blocks, and results of regions, that may hold an earlier buffer of `op` as it runs."""
    buffer: Value = op.memref
    aliases = postorder([buffer], flow.targets.__getitem__)
    return [value for value in aliases if (not value.op or value.op.regions) and dominance.is_available(value, op)]


def _new_slot(op: AllocOp, size: int, function: FuncOp, rewriter: Rewriter) -> Value:
    """Even an empty one takes a byte, to have an address of its own."""
    type = op.memref.type
    alignment = IntegerAttr(max(op.alignment or 1, natural_alignment(type.element, data_layout(op))))
    (memory,) = append_arguments(function, [MemRefType(I8, (size or 1,), None, type.space)], {ALIGNMENT: alignment})
    start = arith.index_value(rewriter, 0)
    return rewriter.value(ViewOp(source=memory, byte_shift=start, sizes=op.dynamic_sizes, result=type))


def _first_free(slots: Sequence[Value], holders: Sequence[Value], rewriter: Rewriter) -> Value:
    def address(buffer: Value) -> Value:
        return rewriter.value(ExtractAlignedPointerAsIndexOp(source=buffer, aligned_pointer=INDEX))

    taken, choice = [*map(address, holders)], slots[-1]
    for slot in reversed(slots[:-1]):
        own = address(slot)
        differences = (rewriter.value(arith.CmpIOp(predicate="ne", lhs=own, rhs=other)) for other in taken)
        is_free = reduce(lambda a, b: rewriter.value(arith.AndIOp(lhs=a, rhs=b)), differences)
        choice = rewriter.value(arith.SelectOp(condition=is_free, true_value=slot, false_value=choice))
    return choice
