"""Room in the arena for the buffers whose lifetime the planner cannot bound. Each gets bytes that no other buffer has.

When an allocation runs again, its earlier buffers live on only in the values that control flow has passed them to. With
one slot more than there are such values in scope, one slot is always free, and their addresses tell which.
"""

from collections.abc import Sequence
from functools import reduce

from mlopt.analysis.aliases import BufferFlow
from mlopt.analysis.dominance import Dominance
from mlopt.analysis.graphs import postorder
from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import byte_size, natural_alignment
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp, ExtractAlignedPointerAsIndexOp, ViewOp
from mlopt.emit.prepare import allocation_behind
from mlopt.interfaces import data_layout
from mlopt.ir import I8, INDEX, DictionaryAttr, FunctionType, InsertPoint, IntegerAttr, MemRefType, Value, types_of
from mlopt.rewrite import Rewriter


def give_slots(function: FuncOp) -> None:
    """Turn each static allocation that is not a result into views of further arena arguments."""
    results = {allocation_behind(value) for last in function.returns for value in last.values}
    left = [op for op in function.find_all(AllocOp) if op.memref not in results and _has_static_bytes(op)]
    if not left:
        return
    flow, dominance, rewriter = Analyses().get(BufferFlow, function), Dominance(), Rewriter()
    holders = {op: _holders(op, flow, dominance) for op in left}
    for op in left:
        slots = [_new_slot(op, function, rewriter) for _ in range(len(holders[op]) + 1)]
        rewriter.move_before(op).replace(op, _first_free(slots, holders[op], rewriter))


def _has_static_bytes(op: AllocOp) -> bool:
    return op.memref.type.layout is None and byte_size(op.memref.type, data_layout(op)) is not None


def _holders(op: AllocOp, flow: BufferFlow, dominance: Dominance) -> list[Value]:
    """The arguments of blocks, and results of regions, that may hold an earlier buffer of `op` as it runs."""
    buffer: Value = op.memref
    aliases = postorder([buffer], flow.targets.__getitem__)
    return [value for value in aliases if (not value.op or value.op.regions) and dominance.is_available(value, op)]


def _new_slot(op: AllocOp, function: FuncOp, rewriter: Rewriter) -> Value:
    type, layout, entry = op.memref.type, data_layout(op), function.body.entry
    alignment = IntegerAttr(max(op.alignment or 1, natural_alignment(type.element, layout)))
    attrs = function.arg_attrs or [DictionaryAttr()] * len(entry.args)
    function.arg_attrs = [*attrs, DictionaryAttr.of({"llvm.align": alignment})]
    memory = entry.add_arg(MemRefType(I8, (byte_size(type, layout) or 1,), None, type.space), function.loc)
    function.function_type = FunctionType(types_of(entry.args), function.function_type.results)
    rewriter.move_before(op).point = InsertPoint.start_of(entry)
    return rewriter.value(ViewOp(source=memory, byte_shift=arith.index_value(rewriter, 0), sizes=[], result=type))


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
