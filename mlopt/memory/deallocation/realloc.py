"""Spelling out `memref.realloc`, so that deallocation sees its allocation and its free."""

from mlopt.dialects.arith.ops import CmpIOp, index_value
from mlopt.dialects.common.sizes import new_dim
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import IfOp, YieldOp
from mlopt.interfaces import Mixed
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import InsertPoint
from mlopt.rewrite import Rewriter

_GROWS = CopyReason("memref.realloc moves a buffer that grows", "allocate the largest size from the start")


def expand_realloc(op: memref.ReallocOp, emit_dealloc: bool) -> None:
    """realloc(m, n) -> if dim(m) < n: a larger copy of m, else: a view of m"""
    rewriter = Rewriter().move_before(op)
    source, type = op.source, op.result.type
    old_size: Mixed = source.type.shape[0]
    if not source.type.has_static_shape:
        old_size = rewriter.value(new_dim(rewriter, source, 0))
    new_size: Mixed = op.dynamic_result_size or type.shape[0]
    grows = CmpIOp(predicate="ult", lhs=index_value(rewriter, old_size), rhs=index_value(rewriter, new_size))
    choice = rewriter.add(IfOp.of(rewriter.value(grows), [type]))
    with rewriter.at(InsertPoint.end_of(choice.then_block)):
        larger = rewriter.value(memref.AllocOp(dynamic_sizes=op.operands[1:], alignment=op.alignment, memref=type))
        front = rewriter.value(memref.SubViewOp.of(larger, [0], [old_size], [1]))
        add_explained(rewriter, memref.CopyOp(source=source, target=front), _GROWS)
        if emit_dealloc:
            rewriter.add(memref.DeallocOp(memref=source))
        rewriter.add(YieldOp(values=[larger]))
    with rewriter.at(InsertPoint.end_of(choice.else_region.entry)):
        rewriter.add(YieldOp(values=[rewriter.value(memref.ReinterpretCastOp.of(source, 0, [new_size], [1], type))]))
    rewriter.replace(op, choice)
