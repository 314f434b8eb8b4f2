"""Taking dimensions of size one from a value and giving them back, and the patterns that clean up after that."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.casts import replace_with_cast
from mlopt.dialects.common.reshapes import Groups
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import rank_reduced_subview_type
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.tensor.ops.slices import InsertSliceLike
from mlopt.interfaces import Mixed
from mlopt.ir import DYNAMIC, InsertPoint, MemRefType, RankedTensorType, RankedType, Value
from mlopt.rewrite import Rewriter
from mlopt.rewrite.patterns import Rewrite


def can_drop_dims(value: Value) -> bool:
    """A layout or an encoding may refer to the dimensions."""
    type = value.type
    return (
        type.has_identity_layout if isinstance(type, MemRefType) else value.type_as(RankedTensorType).encoding is None
    )


def drop_dims(rewriter: Rewriter, value: Value, dropped: Collection[int], use_slices: bool) -> Value:
    """A tensor or memref without the `dropped` dimensions."""
    if not dropped:
        return value
    type = value.type_as(RankedType)
    if not use_slices:
        collapse = memref.CollapseShapeOp if isinstance(type, MemRefType) else tensor.CollapseShapeOp
        return rewriter.value(collapse.of(value, _groups(type.rank, dropped)))
    shape, whole = without_dims(type.shape, dropped), _whole(rewriter, value)
    if isinstance(type, MemRefType):
        return rewriter.folded(memref.SubViewOp.of(value, *whole, rank_reduced_subview_type(shape, type, *whole)))
    return rewriter.folded(tensor.ExtractSliceOp.of(value, *whole, type.replace(shape=shape)))


def restore_dims(rewriter: Rewriter, value: Value, dropped: Collection[int], like: Value) -> Value:
    """`value` expanded to the type of `like`, which has the `dropped` dimensions too."""
    if not dropped:
        return value
    sizes = sizes_of(rewriter, value)
    if DYNAMIC in value.shape:
        index_value(rewriter, 1)  # mlir-opt divides by it, which decides the order of the pooled constants.
    for dim in sorted(dropped):
        sizes.insert(dim, 1)
    return rewriter.value(tensor.ExpandShapeOp.of(value, _groups(len(sizes), dropped), sizes, like.type))


def restore_dims_into(rewriter: Rewriter, value: Value, dropped: Collection[int], dest: Value) -> Value:
    """`value` inserted over all of `dest`, which has the `dropped` dimensions too."""
    return rewriter.folded(tensor.InsertSliceOp.of(value, dest, *_whole(rewriter, dest))) if dropped else value


def _whole(rewriter: Rewriter, value: Value) -> tuple[Sequence[Mixed], Sequence[Mixed], Sequence[Mixed]]:
    return [0] * value.rank, sizes_of(rewriter, value), [1] * value.rank


def _groups(rank: int, dropped: Collection[int]) -> Groups:
    """Each dropped dimension joins the kept one before it, or else the first."""
    kept = without_dims(range(rank), dropped)
    return [range(start, end) for start, end in pairwise([0, *kept[1:], rank])] if kept else []


def _groups_of_slice(shape: Sequence[int]) -> Groups:
    """Each unit dimension joins the other one after it, or else the last."""
    ends = [dim + 1 for dim, size in enumerate(shape) if size != 1]
    return [range(start, end) for start, end in pairwise([0, *ends[:-1], len(shape)])] if ends else []


def reduce_rank_of_extraction(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice : 1x4 -> expand(extract_slice : 4)"""
    type = op.result.type
    if 1 not in type.shape or not can_drop_dims(op.result):
        return False
    reduced = type.replace(shape=tuple(size for size in type.shape if size != 1))
    part = rewriter.value(tensor.ExtractSliceOp.of(op.source, *op.slice, reduced))
    known = iter(sizes_of(rewriter, part))
    sizes = [1 if size == 1 else next(known) for size in type.shape]
    rewriter.replace(op, tensor.ExpandShapeOp.of(part, _groups_of_slice(type.shape), sizes, type))
    return True


def reduce_rank_of_insertion(op: InsertSliceLike, rewriter: Rewriter) -> bool:
    """insert_slice(t : 1x4) -> insert_slice(collapse(t) : 4)"""
    if 1 not in op.source.type.shape or not can_drop_dims(op.source):
        return False
    # Only insertions can stand in the terminator of a parallel loop.
    anchor = op.parent if isinstance(op, tensor.ParallelInsertSliceOp) and op.parent else op
    with rewriter.at(InsertPoint.before(anchor)):
        source = rewriter.value(tensor.CollapseShapeOp.of(op.source, _groups_of_slice(op.source.type.shape)))
    rewriter.replace(op, op.of(source, op.dest, *op.slice))
    return True


def empty_of_empty_tensors(
    op: tensor.ExtractSliceOp | tensor.ExpandShapeOp | tensor.CollapseShapeOp | tensor.ConcatOp, rewriter: Rewriter
) -> bool:
    """a slice, a reshape or a concatenation of empty tensors -> empty"""
    sources = op.inputs if isinstance(op, tensor.ConcatOp) else op.operands[:1]
    if not all(isinstance(source.op, tensor.EmptyOp) for source in sources):
        return False
    type = op.result.type
    replace_with_cast(rewriter, op, tensor.EmptyOp.of(op.result_sizes(rewriter)[0], type.element, type.encoding))
    return True


SLICE_PATTERNS: list[Rewrite] = [reduce_rank_of_extraction, reduce_rank_of_insertion]
EMPTY_TENSOR_PATTERNS: list[Rewrite] = [empty_of_empty_tensors]
