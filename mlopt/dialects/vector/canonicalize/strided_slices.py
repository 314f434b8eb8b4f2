"""Rewrites of `vector.extract_strided_slice` and `vector.insert_strided_slice`."""

from mlopt.dialects.arith.ops import SubIOp, index_value
from mlopt.dialects.vector.canonicalize.facts import box_offsets, dense_of, reshaped, splat_scalar, updates
from mlopt.dialects.vector.canonicalize.inserts import updated_constant
from mlopt.dialects.vector.ops import (
    BroadcastOp,
    ConstantMaskOp,
    CreateMaskOp,
    ExtractOp,
    ExtractStridedSliceOp,
    InsertStridedSliceOp,
    ShapeCastOp,
)
from mlopt.dialects.vector.ops.base import UNIT_DIM, dims_of
from mlopt.ir import DenseElementsAttr, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


def _corner(op: ExtractStridedSliceOp) -> list[int]:
    """An offset for every dimension."""
    return [*op.offsets, *[0] * (op.source.type.rank - len(op.offsets))]


@folder
def slice_whole(op: ExtractStridedSliceOp | InsertStridedSliceOp) -> Folded:
    """A slice that covers the whole vector -> its first operand"""
    first = op.operands[0]
    return first if first.type is op.result.type else None


@folder
def slice_of_inserts(op: ExtractStridedSliceOp) -> Folded:
    """extract_strided_slice(insert_strided_slice(x, v)) -> extract_strided_slice(x), if it lies within x"""
    for insert in updates(op.source, InsertStridedSliceOp):
        if insert.value_to_store.type.rank != op.source.type.rank:
            return None
        within = [mine - theirs for mine, theirs in zip(_corner(op), insert.offsets, strict=True)]
        spans = list(zip(within, op.result.type.shape, insert.sizes, strict=True))
        if all(0 <= start <= limit - size for start, size, limit in spans):
            op.source, op.offsets = insert.value_to_store, within[: len(op.offsets)]
            return IN_PLACE
        if all(-size < start < limit for start, size, limit in spans):
            return None
    return None


@folder
def slice_of_constant(op: ExtractStridedSliceOp) -> Folded:
    """extract_strided_slice(constant) -> constant"""
    dense, type = dense_of(op.source), op.result.type
    if dense is None:
        return None
    if dense.is_splat:
        return reshaped(dense, type)
    return DenseElementsAttr.of(type, map(dense.at, box_offsets(op.offsets, type.shape, dense.type.shape)))


@canonicalization
def strided_slice_create_mask_folder(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """extract_strided_slice(create_mask(n), offset) -> create_mask(n - offset)"""
    mask = op.source.defined_by(CreateMaskOp)
    if mask is None:
        return False
    sizes = list[Value](mask.sizes)
    for dim, offset in enumerate(op.offsets):
        sizes[dim] = rewriter.value(SubIOp(lhs=sizes[dim], rhs=index_value(rewriter, offset)))
    rewriter.replace(op, CreateMaskOp(sizes=sizes, result=op.result.type))
    return True


@canonicalization
def strided_slice_constant_mask_folder(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """extract_strided_slice(constant_mask) -> constant_mask"""
    mask, type = op.source.defined_by(ConstantMaskOp), op.result.type
    if mask is None:
        return False
    spans = zip(mask.mask_dim_sizes, _corner(op), strict=True)
    rewriter.replace(op, ConstantMaskOp.of([bound - offset for bound, offset in spans], type))
    return True


@canonicalization
def strided_slice_broadcast(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """extract_strided_slice(broadcast(v)) -> broadcast(extract_strided_slice(v))"""
    broadcast, type = op.source.defined_by(BroadcastOp), op.result.type
    if broadcast is None:
        return False
    source, dims = broadcast.source, dims_of(broadcast.source.type)
    added = type.rank - len(dims)
    offsets = [0 if dim == UNIT_DIM else offset for dim, offset in zip(dims, _corner(op)[added:], strict=True)]
    sizes = [1 if dim == UNIT_DIM else size for dim, size in zip(dims, type.shape[added:], strict=True)]
    if sizes != [size for size, _ in dims]:
        count = len(op.offsets) - added
        source = rewriter.value(ExtractStridedSliceOp.of(source, offsets[:count], sizes[:count]))
    rewriter.replace(op, BroadcastOp(source=source, vector=type))
    return True


@canonicalization
def contiguous_extract_strided_slice_to_extract(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """extract_strided_slice(v, [i, 0], [1, n]) -> shape_cast(extract(v, [i]))"""
    source, sizes = op.source.type, op.sizes
    count = len(sizes)
    while count and sizes[count - 1] == source.shape[count - 1]:
        count -= 1
    if source.is_scalable or count in (0, source.rank) or any(size != 1 for size in sizes[:count]):
        return False
    while count < len(sizes) - 1 and sizes[count] == 1:
        count += 1
    row = rewriter.value(ExtractOp.of(op.source, op.offsets[:count]))
    rewriter.replace(op, ShapeCastOp(source=row, result=op.result.type))
    return True


@canonicalization
def fold_insert_strided_slice_of_same(op: InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert_strided_slice(x, v) -> v, if x is that slice of v or both are splats of one scalar"""
    scalar, slice = splat_scalar(op.dest), op.value_to_store.defined_by(ExtractStridedSliceOp)
    is_same_splat = scalar is not None and splat_scalar(op.value_to_store) is scalar
    if not is_same_splat and not (slice and slice.source is op.dest and slice.offsets == op.offsets):
        return False
    rewriter.replace(op, op.dest)
    return True


@canonicalization
def insert_strided_slice_constant_folder(op: InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert_strided_slice(constant, constant) -> constant"""
    type = op.result.type
    attr = updated_constant(op.value_to_store, op.dest, box_offsets(op.offsets, op.sizes, type.shape))
    if attr:
        rewriter.replace(op, rewriter.constant(attr, type))
    return attr is not None
