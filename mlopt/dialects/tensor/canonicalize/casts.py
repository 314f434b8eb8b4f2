"""Merging casts with each other, with their producers and with their users."""

from mlopt.dialects.common.casts import replace_operands, uncast
from mlopt.dialects.common.mixed import as_declared
from mlopt.dialects.common.slices import out_of_bounds
from mlopt.dialects.tensor.ops import BitcastOp, CastOp, EmptyOp, ExtractSliceOp, InsertSliceOp
from mlopt.interfaces import DestinationStyle, LoopLike, Masking
from mlopt.ir import RankedTensorType, Type, compatible_shapes
from mlopt.rewrite import Rewriter, canonicalization


@canonicalization
def chained_tensor_bitcast(op: BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(t)) -> bitcast(t)"""
    producer = op.source.defined_by(BitcastOp)
    if producer is None or not BitcastOp.can_cast(producer.source.type, op.dest.type):
        return False
    rewriter.replace(op, BitcastOp(source=producer.source, dest=op.dest.type))
    return True


def _known_shape(*types: Type) -> tuple[int, ...] | None:
    """All that some compatible types say about a shape. `DYNAMIC` is less than any size."""
    shapes = [type.shape for type in types if isinstance(type, RankedTensorType)]
    return tuple(map(max, zip(*shapes, strict=True))) if shapes else None


@canonicalization
def chained_tensor_cast(op: CastOp, rewriter: Rewriter) -> bool:
    """cast(cast(t)) -> cast(t), unless the first cast asserts a size that neither end has"""
    producer = op.source.defined_by(CastOp)
    if producer is None:
        return False
    first, middle, last = producer.source.type, op.source.type, op.dest.type
    if not compatible_shapes([first, middle, last]) or _known_shape(first, middle, last) != _known_shape(first, last):
        return False
    rewriter.replace(op, CastOp(source=producer.source, dest=last))
    return True


@canonicalization
def tensor_cast_extract_slice(op: CastOp, rewriter: Rewriter) -> bool:
    """cast(extract_slice(t)) -> extract_slice(t) with the sizes that the cast asserts"""
    extract = op.source.defined_by(ExtractSliceOp)
    if extract is None or not op.only_refines or op.source.shape == op.dest.shape:
        return False
    slice = extract.slice_with_shape(op.dest.shape)
    if out_of_bounds(extract.source.type.shape, slice):
        return False
    rewriter.replace(op, ExtractSliceOp.of(extract.source, *slice, op.dest.type))
    return True


@canonicalization
def fold_empty_tensor_with_cast_op(op: CastOp, rewriter: Rewriter) -> bool:
    """cast(empty) -> empty with the sizes that the cast asserts"""
    empty = op.source.defined_by(EmptyOp)
    if empty is None or not op.only_refines:
        return False
    type = op.dest.type_as(RankedTensorType)
    rewriter.replace(op, EmptyOp.of(as_declared(empty.mixed_sizes, type.shape), type.element, type.encoding))
    return True


@canonicalization
def fold_tensor_cast_producer_op(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """op(cast(t)) -> cast(op(t)), if the cast only forgets"""
    if not [use for use in op.operand_uses if isinstance(use.value.op, CastOp) and use.value.op.only_forgets]:
        return False
    if isinstance(op.parent, Masking):
        return False
    # These keep sizes in attributes or block arguments too, and have patterns of their own.
    if isinstance(op, InsertSliceOp | LoopLike) or op.name in ("linalg.pack", "linalg.unpack"):
        return False
    replace_operands(rewriter, op, [uncast(value) if isinstance(value.op, CastOp) else value for value in op.operands])
    return True
