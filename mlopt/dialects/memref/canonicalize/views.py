"""Folds and patterns for casts, subviews and the other views."""

from mlopt.dialects.common.casts import replace_with_cast, uncast
from mlopt.dialects.common.mixed import inline_constants, static_part
from mlopt.dialects.common.patterns.constants import constant_slice, has_constant_operand, with_constant_sizes
from mlopt.dialects.common.reshapes import collapsed_shape
from mlopt.dialects.common.slices import out_of_bounds
from mlopt.dialects.memref.layouts import collapsed_type, drop_dims, expanded_type, is_fully_static, subview_type
from mlopt.dialects.memref.ops import (
    CastOp,
    CollapseShapeOp,
    ExpandShapeOp,
    MemorySpaceCastOp,
    SubViewOp,
    TransposeOp,
    ViewOp,
)
from mlopt.interfaces import Slice, constant_int
from mlopt.ir import MemRefType, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


@folder
def fold_cast(op: CastOp) -> Folded:
    producer = op.source.defined_by(CastOp)
    if producer is None or not producer.source.type.has_rank or not op.can_cast(producer.source.type, op.dest.type):
        return None
    op.source = producer.source
    return op.source if op.source.type is op.dest.type else IN_PLACE


@folder
def fold_memory_space_cast(op: MemorySpaceCastOp) -> Folded:
    producer = op.source.defined_by(MemorySpaceCastOp)
    if producer is None:
        return None
    op.source = producer.source
    return op.source if op.source.type is op.dest.type else IN_PLACE


@folder
def fold_subview(op: SubViewOp) -> Folded:
    source = op.source
    if source.type is not op.result.type:
        return None
    if is_fully_static(source.type):
        return source
    if not isinstance(source.op, SubViewOp) or source.op.mixed_sizes != op.mixed_sizes:
        return None
    return source if op.has_zero_offsets and op.has_unit_strides else None


def _replace_subview(rewriter: Rewriter, op: SubViewOp, source: Value[MemRefType], slice: Slice) -> None:
    type = drop_dims(subview_type(source.type, *slice), op.dropped_dims)
    replace_with_cast(rewriter, op, SubViewOp.of(source, *slice, type))


@canonicalization
def sub_view_op_constant_argument_folder(op: SubViewOp, rewriter: Rewriter) -> bool:
    """subview(m)[%c0][%c4][%c1] -> cast(subview(m)[0][4][1])"""
    if (slice := constant_slice(op)) is None:
        return False
    _replace_subview(rewriter, op, op.source, slice)
    return True


@canonicalization
def sub_view_op_mem_ref_cast_folder(op: SubViewOp, rewriter: Rewriter) -> bool:
    """subview(cast(m)) -> cast(subview(m))"""
    source = uncast(op.source)
    if source is op.source or has_constant_operand(op) or out_of_bounds(source.type.shape, op.slice):
        return False
    _replace_subview(rewriter, op, source, op.slice)
    return True


@canonicalization
def trivial_sub_view_op_folder(op: SubViewOp, rewriter: Rewriter) -> bool:
    """subview of all of m -> cast(m)"""
    if op.source.type.rank != op.result.type.rank or not op.is_whole:
        return False
    replace_with_cast(rewriter, op, op.source)
    return True


@canonicalization
def collapse_shape_op_mem_ref_cast_folder(op: CollapseShapeOp, rewriter: Rewriter) -> bool:
    """collapse(cast(m)) -> cast(collapse(m))"""
    source = uncast(op.src)
    if source is op.src or (type := collapsed_type(source.type, op.reassociation)) is None:
        return False
    if type is op.result.type:
        rewriter.set_operand(op.use(CollapseShapeOp.src), source)
    elif CastOp.can_cast(type, op.result.type):
        replace_with_cast(rewriter, op, CollapseShapeOp.of(source, op.reassociation, type))
    else:
        return False
    return True


@canonicalization
def expand_shape_op_mem_ref_cast_folder(op: ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(cast(m)) -> cast(expand(m)), if the sizes are static in just the groups where m's are"""
    source, groups = uncast(op.src), op.reassociation
    if source is op.src:
        return False
    sizes = inline_constants(op.mixed_output_shape)
    if collapsed_shape(static_part(sizes), groups) != source.type.shape:
        return False
    type = expanded_type(source.type, static_part(sizes), groups)
    if type is op.result.type:
        rewriter.set_operand(op.use(ExpandShapeOp.src), source)
    else:
        replace_with_cast(rewriter, op, ExpandShapeOp.of(source, groups, sizes, type))
    return True


@folder
def fold_transpose(op: TransposeOp) -> Folded:
    if op.permutation.is_identity and op.source.type is op.result.type:
        return op.source
    producer = op.source.defined_by(TransposeOp)
    if producer is None:
        return None
    op.source, op.permutation = producer.source, op.permutation.compose(producer.permutation)
    return IN_PLACE


@folder
def fold_view(op: ViewOp) -> Folded:
    type = op.result.type
    return op.source if op.source.type is type and type.has_static_shape and constant_int(op.byte_shift) == 0 else None


@canonicalization
def view_op_shape_folder(op: ViewOp, rewriter: Rewriter) -> bool:
    """view(m)[%c4] : ? -> cast(view(m)[] : 4)"""
    if (refined := with_constant_sizes(op.result.type, op.sizes)) is None:
        return False
    type, sizes = refined
    replace_with_cast(rewriter, op, ViewOp(source=op.source, byte_shift=op.byte_shift, sizes=sizes, result=type))
    return True


@canonicalization
def view_op_memref_cast_folder(op: ViewOp, rewriter: Rewriter) -> bool:
    """view(cast(m)) -> view(m)"""
    cast = op.source.defined_by(CastOp)
    if cast is None or not (isinstance(cast.source.type, MemRefType) and cast.source.type.has_identity_layout):
        return False
    rewriter.set_operand(op.use(ViewOp.source), cast.source)
    return True
