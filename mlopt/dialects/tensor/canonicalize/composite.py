"""Folds and patterns for pad, concat and gather."""

from collections.abc import Sequence

from mlopt.dialects.common.casts import cast_to, is_refinement, replace_with_cast, uncast
from mlopt.dialects.common.mixed import inline_constants, is_static, static_part
from mlopt.dialects.common.sizes import sum_of_sizes
from mlopt.dialects.common.slices import out_of_bounds
from mlopt.dialects.tensor.canonicalize.elements import resized_splat
from mlopt.dialects.tensor.ops import CastOp, ConcatOp, ExtractSliceOp, GatherOp, PadOp
from mlopt.dialects.tensor.ops.composite import padded_shape
from mlopt.interfaces import Mixed, Slice, constant_int, constant_of
from mlopt.ir import DYNAMIC, RankedTensorType, Value, compatible_sizes
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


@folder
def fold_gather(op: GatherOp) -> Folded:
    return resized_splat(op.source, op.result.type)


@canonicalization
def single_input_concat_op(op: ConcatOp, rewriter: Rewriter) -> bool:
    """concat(t) -> cast(t)"""
    if len(op.operand_uses) != 1:
        return False
    replace_with_cast(rewriter, op, op.inputs[0])
    return True


@canonicalization
def infer_concat_operand_types(op: ConcatOp, rewriter: Rewriter) -> bool:
    """concat(a : ?x4, b : ?x?) -> concat(a, cast(b) : ?x4)"""
    shape, changed = list(op.inferred_shape), False
    for use in op.operand_uses:
        type = use.value.type_as(RankedTensorType)
        shape[op.dim] = type.shape[op.dim]
        if tuple(shape) != type.shape:
            rewriter.set_operand(use, cast_to(rewriter, use.value, type.replace(shape=tuple(shape))))
            changed = True
    return changed


@canonicalization
def infer_concat_result_type(op: ConcatOp, rewriter: Rewriter) -> bool:
    """concat(a : 2, b : 3) : ? -> cast(concat(a, b) : 5)"""
    inferred = op.result.type.replace(shape=op.inferred_shape)
    if is_refinement(op.result.type, inferred):
        return False
    replace_with_cast(rewriter, op, ConcatOp(dim=op.dim, inputs=op.inputs, result=inferred))
    return True


def _is_zero(size: Mixed) -> bool:
    return constant_int(size) == 0


def _repad(op: PadOp, source: Value, low: Sequence[Mixed], high: Sequence[Mixed], type: RankedTensorType) -> PadOp:
    """A pad that takes over the body and attributes of `op`."""
    new = PadOp.of(source, low, high, op.body.take(), type)
    new.attrs = op.attrs | new.attrs
    return new


def _refined_type(op: PadOp, source: Value, low: Sequence[Mixed], high: Sequence[Mixed]) -> RankedTensorType | None:
    """The result's type with the sizes that follow from other operands, or None if they contradict it."""
    shape, type = padded_shape(source.shape, static_part(low), static_part(high)), op.result.type
    pairs = list(zip(shape, type.shape, strict=True))
    if any(DYNAMIC < size < 0 for size in shape) or not all(map(compatible_sizes, pairs)):
        return None
    return type.replace(shape=tuple(map(max, pairs)))


@folder
def fold_pad(op: PadOp) -> Folded:
    type = op.result.type
    if op.nofold or type is not op.source.type or not type.has_static_shape:
        return None
    # Margins of 1 and -1 keep the shape, but shift the elements.
    return None if any(map(constant_int, (*op.mixed_low, *op.mixed_high))) else op.source


@canonicalization
def fold_static_zero_padding(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(t) low[0] high[0] -> cast(t)"""
    if op.nofold or not all(map(_is_zero, (*op.mixed_low, *op.mixed_high))):
        return False
    if not CastOp.can_cast(op.source.type, op.result.type):
        return False
    replace_with_cast(rewriter, op, op.source)
    return True


@canonicalization
def fold_source_tensor_cast(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(cast(t)) -> cast(pad(t))"""
    source, low, high = uncast(op.source), op.mixed_low, op.mixed_high
    if source is op.source or (type := _refined_type(op, source, low, high)) is None:
        return False
    replace_with_cast(rewriter, op, _repad(op, source, low, high, type))
    return True


@canonicalization
def fold_target_tensor_cast(op: PadOp, rewriter: Rewriter) -> bool:
    """cast(pad(t)) -> pad(t), if the cast only refines and is the only user"""
    cast = op.result.users[0] if op.result.has_one_use else None
    if not isinstance(cast, CastOp) or not cast.only_refines:
        return False
    rewriter.replace(cast, _repad(op, op.source, op.mixed_low, op.mixed_high, cast.dest.type_as(RankedTensorType)))
    rewriter.erase(op)
    return True


def _is_padded_tile(pad: PadOp, tile: ExtractSliceOp) -> bool:
    return tile.has_unit_strides and not tile.dropped_dims and all(map(_is_zero, pad.mixed_low))


def _padding_constant(op: PadOp) -> object:
    return op.padding_value and constant_of(op.padding_value)


@canonicalization
def fold_orthogonal_paddings(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(extract_slice(pad(extract_slice(t)))) -> pad(extract_slice(t)), if the two pad different dimensions"""
    inner = op.source.defined_by(ExtractSliceOp)
    first = inner.source.defined_by(PadOp) if inner else None
    outer = first.source.defined_by(ExtractSliceOp) if first else None
    if not (inner and first and outer) or first.nofold:
        return False
    if not (_is_padded_tile(op, inner) and _is_padded_tile(first, outer)):
        return False
    if _padding_constant(op) is None or _padding_constant(op) is not _padding_constant(first):
        return False
    if not (merged := _merged_tiles(outer, first, inner, op)):
        return False
    slice, high = merged
    tile = rewriter.value(ExtractSliceOp.of(outer.source, *slice))
    rewriter.replace(op, _repad(op, tile, op.mixed_low, high, op.result.type))
    return True


def _merged_tiles(
    outer: ExtractSliceOp, first: PadOp, inner: ExtractSliceOp, second: PadOp
) -> tuple[Slice, list[Mixed]] | None:
    """One slice and its high margins, if only one of the two tiles moves or pads each dimension."""
    offsets, sizes, high = inner.mixed_offsets, inner.mixed_sizes, second.mixed_high
    for dim, (offset, size, margin) in enumerate(zip(*outer.slice[:2], first.mixed_high, strict=True)):
        if _is_zero(high[dim]) and _is_zero(offsets[dim]):
            offsets[dim] = offset
        elif not (_is_zero(margin) and _is_zero(offset)):
            return None
        if not _is_zero(margin):
            if constant_int(sizes[dim]) != first.result.type.shape[dim]:
                return None
            sizes[dim], high[dim] = size, margin
    slice = Slice(offsets, sizes, inner.mixed_strides)
    return None if out_of_bounds(outer.source.type.shape, slice) else (slice, high)


@canonicalization
def fold_static_padding(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(t : 4) low[%c1] high[%c1] : ? -> cast(pad(t) low[1] high[1] : 6)"""
    low, high = (inline_constants(margin, is_static) for margin in (op.mixed_low, op.mixed_high))
    type = _refined_type(op, op.source, low, high)
    if type is None or type is op.result.type:
        return False
    replace_with_cast(rewriter, op, _repad(op, op.source, low, high, type))
    return True


@canonicalization
def fold_consecutive_constant_padding(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(pad(t, x), x) -> pad(t, x)"""
    first = op.source.defined_by(PadOp)
    if (
        first is None
        or op.nofold
        or first.nofold
        or not op.padding_value
        or op.padding_value is not first.padding_value
    ):
        return False
    # What a negative margin cuts off, a later one does not bring back.
    if any((constant_int(margin) or 0) < 0 for margin in (*first.mixed_low, *first.mixed_high)):
        return False
    high = [sum_of_sizes(rewriter, pair) for pair in zip(op.mixed_high, first.mixed_high, strict=True)]
    low = [sum_of_sizes(rewriter, pair) for pair in zip(op.mixed_low, first.mixed_low, strict=True)]
    type = _refined_type(op, first.source, low, high) or op.result.type
    replace_with_cast(rewriter, op, _repad(op, first.source, low, high, type))
    return True
