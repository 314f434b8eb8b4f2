"""Simplifying pack and unpack on tensors."""

from mlopt.dialects.common.casts import replace_operands, uncast, with_shape
from mlopt.dialects.common.mixed import as_declared, inline_constants
from mlopt.dialects.linalg.ops import PackOp, RelayoutOp, UnPackOp
from mlopt.dialects.tensor.ops import ExtractSliceOp
from mlopt.interfaces import DestinationStyle, constant_of, split_mixed
from mlopt.ir import DYNAMIC, DenseElementsAttr
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


@folder
def relayout_of_splat(op: RelayoutOp) -> Folded:
    splat, type = constant_of(op.source), op.dest.type
    if not (op.results and isinstance(splat, DenseElementsAttr) and splat.is_splat and type.has_static_shape):
        return None
    if isinstance(op, PackOp) and op.padding_value and constant_of(op.padding_value) is not splat.at(0):
        return None
    return splat.replace(type=type) if splat.type.element is type.element else None


@canonicalization
def fold_tensor_cast_relayout(op: PackOp | UnPackOp, rewriter: Rewriter) -> bool:
    """pack(cast(x), into = cast(y)) -> cast(pack(x, into = y)), with the tile sizes that this shows"""
    source, dest = uncast(op.source), uncast(op.dest)
    if not op.results or (source is op.source and dest is op.dest):
        return False
    tile_shape = (dest if isinstance(op, PackOp) else source).type.shape[op.unpacked_type.rank :]
    if 0 in tile_shape:
        return False
    op.static_inner_tiles, op.inner_tiles = split_mixed(as_declared(op.tiles, tile_shape))
    replace_operands(rewriter, op, [source, dest, *op.operands[2:]])
    return True


@canonicalization
def cancel_pack_and_unpack(op: PackOp | UnPackOp, rewriter: Rewriter) -> bool:
    """pack(unpack(x)) -> x, and unpack(pack(x)) -> x"""
    inverse = op.source.op
    if not isinstance(inverse, RelayoutOp) or type(inverse) is type(op) or inverse.source.type is not op.dest.type:
        return False
    if any(isinstance(each, PackOp) and each.padding_value for each in (op, inverse)):
        return False
    if _layout(op) != _layout(inverse):
        return False
    rewriter.replace(op, inverse.source)
    return True


def _layout(op: RelayoutOp) -> object:
    return op.inner_dims_pos, op.outer_order, inline_constants(op.tiles)


@canonicalization
def drop_unneeded_padding(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(x, padding) -> pack(x), if all tiles are full"""
    sizes = [*op.static_inner_tiles, *(op.source.type.shape[dim] for dim in op.inner_dims_pos)]
    if op.padding_value is None or DYNAMIC in sizes or op.has_partial_tile:
        return False
    with rewriter.modifying(op):
        op.padding_value = None
    return True


@canonicalization
def unpack_into_init(op: UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(x, into = op(outs = y)) -> unpack(x, into = y)"""
    producer = op.dest.defined_by(DestinationStyle)
    if producer is None:
        return False
    rewriter.set_operand(op.init_uses[0], producer.tied_init(op.dest).value)
    return True


@canonicalization
def fold_slice_into_unpack(op: UnPackOp, rewriter: Rewriter) -> bool:
    """extract_slice(unpack(x, into = y)) -> unpack(x, into = extract_slice(y)), if it only cuts into the last tiles"""
    user = op.result.users[0] if op.result and op.result.has_one_use else None
    if not isinstance(user, ExtractSliceOp) or not _only_trims_last_tiles(user, op):
        return False
    rank = op.dest.type.rank
    dest = rewriter.value(ExtractSliceOp.of(op.dest, [0] * rank, user.static_sizes, [1] * rank, user.result.type))
    rewriter.replace(user, op.rebuild([op.source, dest, *op.inner_tiles], [dest.type]))
    rewriter.erase(op)
    return True


def _only_trims_last_tiles(slice: ExtractSliceOp, op: UnPackOp) -> bool:
    shape = slice.result.type.shape
    if len(shape) != op.dest.type.rank or not (slice.has_zero_offsets and slice.has_unit_strides):
        return False
    if DYNAMIC in (*shape, *op.source.type.shape):
        return False
    tiles = dict(zip(op.inner_dims_pos, op.static_inner_tiles, strict=True))
    counts = zip(op.outer_order, op.source.type.shape, strict=False)
    return all(count == -(-shape[dim] // tiles.get(dim, 1)) for dim, count in counts)


@canonicalization
def infer_static_relayout_shape(op: PackOp | UnPackOp, rewriter: Rewriter) -> bool:
    """pack(x: ?x8, into = y: 4x2x4) -> pack(cast(x): 4x8, into = y), for dimensions that are not tiled"""
    packed, unpacked = list(op.packed_type.shape), list(op.unpacked_type.shape)
    changed = False
    for outer, dim in enumerate(op.outer_order):
        if dim not in op.inner_dims_pos and (packed[outer] == DYNAMIC) != (unpacked[dim] == DYNAMIC):
            packed[outer] = unpacked[dim] = max(packed[outer], unpacked[dim])
            changed = True
    changed &= op.has_tensor_semantics
    if changed:
        source, dest = (unpacked, packed) if isinstance(op, PackOp) else (packed, unpacked)
        operands = [with_shape(rewriter, op.source, source), with_shape(rewriter, op.dest, dest), *op.operands[2:]]
        replace_operands(rewriter, op, operands)
    return changed
