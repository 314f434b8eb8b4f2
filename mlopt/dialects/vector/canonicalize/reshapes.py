"""Rewrites of broadcasts, casts, transposes and shuffles."""

from math import prod

from mlopt.dialects.ub.ops import POISON
from mlopt.dialects.vector.canonicalize.facts import (
    dense_of,
    is_poison,
    linearize,
    positions,
    reshaped,
    splat_scalar,
)
from mlopt.dialects.vector.ops import (
    BitCastOp,
    BroadcastOp,
    FromElementsOp,
    InterleaveOp,
    ShapeCastOp,
    ShuffleOp,
    TransposeOp,
)
from mlopt.dialects.vector.ops.base import POISON_INDEX, UNIT_DIM, dims_of
from mlopt.dialects.vector.ops.reshapes import broadcast_fault
from mlopt.interfaces import constant_of
from mlopt.ir import F16, F32, DenseElementsAttr, FloatAttr, IntegerAttr, IntegerType, Type, VectorType, bit_width
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


def _keeps_order(op: TransposeOp) -> bool:
    """Whether only unit dimensions move, so that the elements stay in row-major order."""
    dims = dims_of(op.vector.type)
    moved = [dim for dim in op.permutation if dims[dim] != UNIT_DIM]
    return moved == sorted(moved)


@folder
def conversion_to_same_type(op: BroadcastOp | ShapeCastOp | BitCastOp) -> Folded:
    """broadcast(v) -> v, if the type stays"""
    return op.source if op.source.type is op.results[0].type else None


@folder
def rearranged_constant(op: BroadcastOp | ShapeCastOp | TransposeOp) -> Folded:
    """broadcast(splat) -> splat; shape_cast(constant) -> constant"""
    attr, type = constant_of(op.operands[0]), op.results[0].type_as(VectorType)
    if isinstance(attr, IntegerAttr | FloatAttr):
        return DenseElementsAttr.splat(type, attr)
    if isinstance(attr, DenseElementsAttr) and (attr.is_splat or isinstance(op, ShapeCastOp)):
        return reshaped(attr, type)
    return POISON if attr is POISON else None


@folder
def broadcast_of_shape_cast(op: BroadcastOp) -> Folded:
    """broadcast(shape_cast(v)) -> broadcast(v), if the cast only adds or drops leading unit dimensions"""
    cast = op.source.defined_by(ShapeCastOp)
    if cast is None or broadcast_fault(cast.source.type, op.vector.type):
        return None
    if any(a != b for a, b in zip(dims_of(cast.source.type)[::-1], dims_of(op.source.type)[::-1], strict=False)):
        return None
    op.source = cast.source
    return IN_PLACE


@canonicalization
def broadcast_folder(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x)) -> broadcast(x)"""
    inner = op.source.defined_by(BroadcastOp)
    if inner:
        rewriter.replace(op, BroadcastOp(source=inner.source, vector=op.vector.type))
    return inner is not None


@folder
def shape_cast_of_reshape(op: ShapeCastOp) -> Folded:
    """shape_cast(shape_cast(v)) -> shape_cast(v); likewise for a transpose of unit dimensions"""
    inner = op.source.op
    if not (isinstance(inner, ShapeCastOp) or (isinstance(inner, TransposeOp) and _keeps_order(inner))):
        return None
    op.source = inner.operands[0]
    return IN_PLACE


def _strides_of(source: Type, target: VectorType) -> list[tuple[int, int]]:
    """For each dimension that a broadcast keeps, the distance between its elements and the power of vscale in that."""
    kept = [dim for dim, size in enumerate(dims_of(source), target.rank - len(dims_of(source))) if size != UNIT_DIM]
    return [(prod(target.shape[dim + 1 :]), sum(target.scalable[dim + 1 :])) for dim in kept]


@canonicalization
def shape_cast_broadcast_folder(op: ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast(broadcast(x)) -> shape_cast(x) if nothing is repeated, or else broadcast(x)"""
    broadcast, type = op.source.defined_by(BroadcastOp), op.result.type
    if broadcast is None:
        return False
    source = broadcast.source.type
    if isinstance(source, VectorType) and (source.num_elements, sum(source.scalable)) == (
        type.num_elements,
        sum(type.scalable),
    ):
        rewriter.replace(op, ShapeCastOp(source=broadcast.source, result=type))
        return True
    if broadcast_fault(source, type) or _strides_of(source, type) != _strides_of(source, op.source.type):
        return False
    rewriter.replace(op, BroadcastOp(source=broadcast.source, vector=type))
    return True


@folder
def bitcast_of_bitcast(op: BitCastOp) -> Folded:
    """bitcast(bitcast(v)) -> bitcast(v)"""
    inner = op.source.defined_by(BitCastOp)
    if inner is None:
        return None
    op.source = inner.source
    return IN_PLACE


@folder
def bitcast_of_splat(op: BitCastOp) -> Folded:
    """bitcast(splat) -> splat, for a wider integer and from f16 to f32"""
    dense, narrow, wide = dense_of(op.source), op.source.type.element, op.result.type.element
    are_integers = isinstance(narrow, IntegerType) and isinstance(wide, IntegerType)
    if dense is None or not dense.is_splat or not (are_integers or (narrow, wide) == (F16, F32)):
        return None
    width, total = bit_width(narrow), bit_width(wide)
    if not 0 < width < total or total % width:
        return None
    bits = int.from_bytes(dense.data, "little")
    return DenseElementsAttr.of_bits(op.result.type, [sum(bits << shift for shift in range(0, total, width))])


@folder
def transpose_in_place(op: TransposeOp) -> Folded:
    """transpose(v) -> v, if no element moves"""
    return op.vector if op.vector.type is op.result.type and _keeps_order(op) else None


@canonicalization
def fold_transpose_shape_cast(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(shape_cast(v)) -> shape_cast(v), if only unit dimensions move"""
    cast = op.vector.defined_by(ShapeCastOp)
    if cast is None or not _keeps_order(op):
        return False
    rewriter.replace(op, ShapeCastOp(source=cast.source, result=op.result.type))
    return True


@canonicalization
def transpose_folder(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(transpose(v)) -> transpose(v)"""
    inner = op.vector.defined_by(TransposeOp)
    if inner is None:
        return False
    permutation = [inner.permutation[dim] for dim in op.permutation]
    rewriter.replace(op, TransposeOp(vector=inner.vector, permutation=permutation, result=op.result.type))
    return True


@canonicalization
def fold_transpose_from_elements(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(from_elements(a, b, c, d)) -> from_elements(a, c, b, d)"""
    producer, type = op.vector.defined_by(FromElementsOp), op.result.type
    if producer is None:
        return False
    moved = [linearize([p[dim] for dim in op.permutation], type.shape) for p in positions(op.vector.type.shape)]
    elements = dict(zip(moved, producer.elements, strict=True))
    rewriter.replace(op, FromElementsOp(elements=[elements[offset] for offset in sorted(moved)], dest=type))
    return True


@canonicalization
def fold_transpose_broadcast(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x)) -> broadcast(x), if repeated dimensions only trade places with their neighbours"""
    broadcast, permutation = op.vector.defined_by(BroadcastOp), op.permutation
    if broadcast is None:
        return False
    dims = dims_of(broadcast.source.type)
    for dim, size in enumerate(dims, len(permutation) - len(dims)):
        if size != UNIT_DIM and not permutation[dim] == max(permutation[: dim + 1]) == dim:
            return False
    rewriter.replace(op, BroadcastOp(source=broadcast.source, vector=op.result.type))
    return True


@folder
def shuffle_of_one(op: ShuffleOp) -> Folded:
    """shuffle(a, b) -> a or b, if the mask picks just that"""
    start = 0
    for operand in op.operands if op.v1.type.rank else ():
        rows = operand.shape[0]
        if len(op.mask) == rows and tuple(op.mask) == tuple(range(start, start + rows)):
            return operand
        start += rows
    return None


@folder
def shuffle_of_constants(op: ShuffleOp) -> Folded:
    """shuffle(constant, constant) -> constant. A poison lane may hold anything, so it gets the first element."""
    if not op.v1.type.rank:
        return None
    if is_poison(op.v1) and is_poison(op.v2):
        return POISON
    first, second, size = dense_of(op.v1), dense_of(op.v2), op.v1.type.shape[0]
    known = first or second
    if known is None or op.v1.type.rank > 1 or not all(dense_of(v) or is_poison(v) for v in op.operands):
        return None
    picks = [(first, index) if index < size else (second, index - size) for index in op.mask]
    elements = [dense.at(index) if dense and index != POISON_INDEX else known.at(0) for dense, index in picks]
    return DenseElementsAttr.of(op.vector.type, elements)


@canonicalization
def shuffle_to_broadcast(op: ShuffleOp, rewriter: Rewriter) -> bool:
    """shuffle(broadcast(a), broadcast(a)) -> broadcast(a); a pick of one 0-D vector -> its broadcast"""
    source = splat_scalar(op.v1)
    if source is None or splat_scalar(op.v2) is not source:
        if op.v1.type.rank or len(op.mask) != 1:
            return False
        source = op.v2 if op.mask[0] else op.v1
    rewriter.replace(op, BroadcastOp(source=source, vector=op.vector.type))
    return True


@canonicalization
def shuffle_interleave(op: ShuffleOp, rewriter: Rewriter) -> bool:
    """shuffle(a, b, [0, n, 1, n + 1, ...]) -> interleave(a, b)"""
    size = op.v1.type.num_elements
    if op.vector.type.shape != (2 * size,) or op.v1.type is not op.v2.type:
        return False
    if any(index != lane // 2 + lane % 2 * size for lane, index in enumerate(op.mask)):
        return False
    rewriter.replace(op, InterleaveOp(lhs=op.v1, rhs=op.v2))
    return True
