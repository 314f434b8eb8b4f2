"""Folds and patterns for extracting and inserting slices."""

from mlopt.dialects.common.casts import cast_to, replace_with_cast, uncast
from mlopt.dialects.common.mixed import is_static, static_part
from mlopt.dialects.common.patterns.constants import constant_slice, has_constant_operand
from mlopt.dialects.common.slices import out_of_bounds, without_dims
from mlopt.dialects.tensor.canonicalize.elements import resized_splat
from mlopt.dialects.tensor.ops import ExtractSliceOp, InsertSliceLike, InsertSliceOp, ParallelInsertSliceOp
from mlopt.dialects.tensor.ops.slices import TensorSliceOp
from mlopt.interfaces import Slice, constant_int
from mlopt.ir import InsertPoint, RankedTensorType, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


def _same_part(first: TensorSliceOp, second: TensorSliceOp) -> bool:
    return first.part_type is second.part_type and first.slice == second.slice


def _part_type(op: TensorSliceOp, slice: Slice) -> RankedTensorType:
    """The type of `slice` without the dimensions that `op` drops."""
    return op.part_type.replace(shape=without_dims(static_part(slice.sizes), op.dropped_dims))


@folder
def fold_extract_slice(op: ExtractSliceOp) -> Folded:
    source, type = op.source, op.result.type
    if splat := resized_splat(source, type):
        return splat
    if source.type is type and op.is_whole:
        return source
    return source.op.source if isinstance(source.op, InsertSliceOp) and _same_part(op, source.op) else None


@canonicalization
def extract_slice_op_constant_argument_folder(op: ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(t)[%c0][%c4][%c1] -> cast(extract_slice(t)[0][4][1])"""
    if (slice := constant_slice(op, is_static)) is None:
        return False
    replace_with_cast(rewriter, op, ExtractSliceOp.of(op.source, *slice, _part_type(op, slice)))
    return True


@canonicalization
def extract_slice_op_cast_folder(op: ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(cast(t)) -> extract_slice(t)"""
    source = uncast(op.source)
    if source is op.source or has_constant_operand(op) or out_of_bounds(source.type.shape, op.slice):
        return False
    rewriter.replace(op, ExtractSliceOp.of(source, *op.slice, op.result.type))
    return True


@folder
def fold_insert_slice(op: InsertSliceOp) -> Folded:
    source, dest = op.source, op.dest
    if source.type is dest.type and op.is_whole:
        return source
    if isinstance(dest.op, InsertSliceOp) and _same_part(op, dest.op):
        op.dest = dest.op.dest
        return IN_PLACE
    if isinstance(source.op, ExtractSliceOp) and source.op.source is dest and _same_part(op, source.op):
        return dest
    return dest if 0 in map(constant_int, op.mixed_sizes) else None


def _replace_insert(rewriter: Rewriter, op: InsertSliceLike, source: Value, dest: Value, slice: Slice) -> None:
    if isinstance(op, ParallelInsertSliceOp):
        rewriter.replace(op, op.of(source, dest, *slice))
    else:
        replace_with_cast(rewriter, op, op.of(source, dest, *slice))


@canonicalization
def insert_slice_op_constant_argument_folder(op: InsertSliceLike, rewriter: Rewriter) -> bool:
    """insert_slice(s, t)[%c0][%c4][%c1] -> insert_slice(cast(s), t)[0][4][1]"""
    if (slice := constant_slice(op)) is None:
        return False
    # Only inserts may stand in the terminator of a parallel loop.
    anchor = op.parent if isinstance(op, ParallelInsertSliceOp) else op
    assert anchor
    with rewriter.at(InsertPoint.before(anchor)):
        source = cast_to(rewriter, op.source, _part_type(op, slice))
    _replace_insert(rewriter, op, source, op.dest, slice)
    return True


@canonicalization
def insert_slice_op_cast_folder(op: InsertSliceLike, rewriter: Rewriter) -> bool:
    """insert_slice(cast(s), cast(t)) -> cast(insert_slice(s, t))"""
    source, dest = uncast(op.source), uncast(op.dest)
    if (source is op.source and dest is op.dest) or has_constant_operand(op):
        return False
    # Like mlir-opt, learn only the sizes that come before the first dynamic one.
    shape = source.type.shape
    first_dynamic = min(source.type.dynamic_dims, default=len(shape))
    if shape[first_dynamic:] != op.source.type.shape[first_dynamic:]:
        return False
    slice = op.slice_with_shape(shape)
    if out_of_bounds(dest.type.shape, slice):
        return False
    _replace_insert(rewriter, op, source, dest, slice)
    return True
