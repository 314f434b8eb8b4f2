"""Folds and patterns for asking about a buffer, and for putting the answers together again."""

from itertools import chain

from mlopt.dialects.arith.ops import IndexCastOp, index_value
from mlopt.dialects.common.casts import fold_memref_casts, replace_with_cast
from mlopt.dialects.common.mixed import as_declared, inline_constants, is_static, static_part
from mlopt.dialects.common.patterns.queries import folded_index, static_size
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.memref.layouts import is_fully_static, strided_layout
from mlopt.dialects.memref.ops import (
    AllocLike,
    AssumeAlignmentOp,
    CastOp,
    DimOp,
    ExtractStridedMetadataOp,
    LoadOp,
    ReinterpretCastOp,
    ReshapeOp,
    SubViewOp,
    ViewOp,
)
from mlopt.interfaces import Slice
from mlopt.ir import INDEX, InsertPoint, MemRefType, Operation, StridedLayout, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


@folder
def fold_dim(op: DimOp) -> Folded:
    dim, producer = op.dim, op.source.op
    if dim is None:
        return None
    if size := static_size(op):
        return size
    if isinstance(producer, AllocLike | ViewOp):
        return folded_index(producer.mixed_sizes[dim])
    if isinstance(producer, SubViewOp):
        return folded_index(without_dims(producer.mixed_sizes, producer.dropped_dims)[dim])
    return IN_PLACE if fold_memref_casts(op.operand_uses) else None


def _is_available_at(index: Value, reshape: Operation, dim: Operation) -> bool:
    """Whether `index` dominates `reshape`, given that both dominate `dim`."""
    if index.block is reshape.block:
        return index.op is None or index.op.is_before(reshape)
    region = index.block.region
    assert region
    return dim.block is reshape.block or (region is not reshape.region and region.ancestor_of(reshape) is not None)


@canonicalization
def dim_of_mem_ref_reshape(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(reshape(m, shape), i) -> load(shape, i), placed by the reshape since `shape` may change later"""
    reshape = op.source.defined_by(ReshapeOp)
    if reshape is None or not _is_available_at(op.index, reshape, op):
        return False
    with rewriter.at(InsertPoint.after(reshape)):
        size = rewriter.value(LoadOp(memref=reshape.shape, indices=[op.index]))
        if size.type is not INDEX:
            size = rewriter.value(IndexCastOp(source=size, result=INDEX))
    rewriter.replace(op, size)
    return True


@folder
def fold_assume_alignment(op: AssumeAlignmentOp) -> Folded:
    earlier = op.memref.defined_by(AssumeAlignmentOp)
    return op.memref if earlier and earlier.alignment == op.alignment else None


def _known(slice: Slice, type: MemRefType) -> Slice:
    """The offset, sizes and strides of a view, static wherever its type or a constant says what they are."""

    layout = strided_layout(type)
    return Slice(
        as_declared(inline_constants(slice.offsets), [layout.offset]),
        as_declared(inline_constants(slice.sizes), type.shape),
        as_declared(inline_constants(slice.strides, is_static), layout.strides),
    )


def _extracted(op: ExtractStridedMetadataOp) -> Slice:
    return _known(Slice([op.offset], op.sizes, op.strides), op.source.type)


def _static_results(op: ExtractStridedMetadataOp) -> list[tuple[Value, int]]:
    """The results in use whose values the source's type gives."""
    pairs = zip(op.results[1:], chain(*_extracted(op)), strict=True)
    return [(result, known) for result, known in pairs if isinstance(known, int) and result.is_used]


@folder
def fold_extract_strided_metadata(op: ExtractStridedMetadataOp) -> Folded:
    # A cast may know more than its source, so it stays until that has been used.
    return IN_PLACE if not _static_results(op) and fold_memref_casts(op.operand_uses) else None


@canonicalization
def static_strided_metadata(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """a size, stride or offset that the type gives -> constant"""
    results = _static_results(op)
    for result, known in results:
        rewriter.replace_uses(result, index_value(rewriter, known))
    if results and fold_memref_casts(op.operand_uses):
        rewriter.on_modify(op)
    return bool(results)


@folder
def fold_reinterpret_cast(op: ReinterpretCastOp) -> Folded:
    producer, type = op.source.op, op.result.type
    if isinstance(producer, ReinterpretCastOp | CastOp) or (
        isinstance(producer, SubViewOp) and producer.has_zero_offsets
    ):
        op.source = producer.source
        return IN_PLACE
    # A dynamic stride or offset in the type may stand for different values on the two sides.
    return op.source if op.source.type is type and is_fully_static(type) and op.static_offsets[0] == 0 else None


@canonicalization
def reinterpret_cast_op_extract_strided_metadata_folder(op: ReinterpretCastOp, rewriter: Rewriter) -> bool:
    """reinterpret_cast(base of m) -> reinterpret_cast(m), or cast(m) if it puts back just what m had"""
    metadata = op.source.defined_by(ExtractStridedMetadataOp)
    if metadata is None:
        return False
    if _extracted(metadata) == _known(op.slice, op.result.type):
        replace_with_cast(rewriter, op, metadata.source)
    else:
        rewriter.set_operand(op.use(ReinterpretCastOp.source), metadata.source)
    return True


@canonicalization
def reinterpret_cast_op_constant_folder(op: ReinterpretCastOp, rewriter: Rewriter) -> bool:
    """reinterpret_cast(m)[%c0][%c4][%c1] -> cast(reinterpret_cast(m)[0][4][1])"""
    slice = _known(op.slice, op.result.type)
    if slice == op.slice:
        return False
    (offset,), shape, strides = map(static_part, slice)
    type = op.result.type.replace(shape=shape, layout=StridedLayout(strides, offset))
    replace_with_cast(rewriter, op, ReinterpretCastOp.of(op.source, slice.offsets[0], slice.sizes, slice.strides, type))
    return True
