"""A filled tensor stays uniform under ops that only move its elements."""

from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.common.sizes import computed_size, new_dim
from mlopt.dialects.linalg.ops import CopyOp, FillOp, PackOp, TransposeOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import Mixed, constant_of
from mlopt.ir import DYNAMIC, AffineMap, AffineSymbol, Value, element_type
from mlopt.rewrite import Rewriter, canonicalization

_MAX_INSERTS = 256
"""How far to look for a fill through other inserts. Without a bound, a long chain would take quadratic time."""


def _filler(value: Value) -> Value | None:
    return value.op.value if isinstance(value.op, FillOp) else None


def _are_equal(a: Value, b: Value | None) -> bool:
    return a is b or (b is not None and constant_of(a) is not None and constant_of(a) is constant_of(b))


@canonicalization
def fold_fill_with_tensor_extract(op: tensor.ExtractOp, rewriter: Rewriter) -> bool:
    """extract(fill(v)) -> v"""
    if value := _filler(op.tensor):
        rewriter.replace(op, value)
    return value is not None


@canonicalization
def fold_fill_with_tensor_reshape(op: tensor.CollapseShapeOp | tensor.ExpandShapeOp, rewriter: Rewriter) -> bool:
    """reshape(fill(v, x)) -> fill(v, reshape(x))"""
    fill = op.src.defined_by(FillOp)
    if fill is None:
        return False
    rewriter.replace(op, FillOp.of(fill.value, rewriter.value(op.clone({op.src: fill.init}))))
    return True


@canonicalization
def fold_concats_of_fill(op: tensor.ConcatOp, rewriter: Rewriter) -> bool:
    """concat(fill(v, x), fill(v, y)) -> fill(v, concat(x, y))"""
    value = _filler(op.inputs[0])
    if value is None or not all(_are_equal(value, _filler(part)) for part in op.inputs):
        return False
    inits = {part: part.op.init for part in op.inputs if isinstance(part.op, FillOp)}
    rewriter.replace(op, FillOp.of(value, rewriter.value(op.clone(inits))))
    return True


@canonicalization
def fold_fill_with_pad(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """pad(fill(v), v) -> fill(v, empty)"""
    value, type = _filler(op.source), op.result.type
    if value is None or value is not op.padding_value:
        return False
    empty = rewriter.value(tensor.EmptyOp.of(op.result_sizes(rewriter)[0], type.element, type.encoding))
    rewriter.replace(op, cast_to(rewriter, rewriter.value(FillOp.of(value, empty)), type))
    return True


@canonicalization
def fold_fill_with_pack(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(fill(v), into = y) -> fill(v, y)"""
    value = _filler(op.source)
    if value is None or value.type is not op.dest.type.element:
        return False
    if not op.dest.has_one_use or not _are_equal(value, op.padding_value or value):
        return False
    rewriter.replace(op, FillOp.of(value, op.dest))
    return True


@canonicalization
def fold_fill_with_transpose(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(fill(v), outs = y) -> fill(v, y)"""
    if value := _filler(op.input):
        rewriter.replace(op, FillOp.of(value, op.init))
    return value is not None


@canonicalization
def fold_fill_with_copy(op: CopyOp, rewriter: Rewriter) -> bool:
    """copy(fill(v), y) -> fill(v, y), and copy(x, fill(v, y)) -> copy(x, y)"""
    source, init = op.operands
    value = _filler(source)
    if value and value.type is element_type(init.type):
        rewriter.replace(op, FillOp.of(value, init))
    elif fill := init.defined_by(FillOp):
        rewriter.set_operand(op.init_uses[0], fill.init)
    else:
        return False
    return True


@canonicalization
def fold_insert_pad_into_fill(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(pad(x, v), fill(v)) -> insert_slice(x, fill(v)), also past inserts elsewhere"""
    pad = op.source.defined_by(tensor.PadOp)
    if pad is None or pad.padding_value is None or op.source.type.rank != op.dest.type.rank:
        return False
    if _filler(_dest_before_disjoint_inserts(op)) is not pad.padding_value:
        return False
    parts = zip(pad.mixed_low, op.mixed_offsets, op.mixed_strides, strict=True)
    low, offset, stride = map(AffineSymbol, range(3))
    offsets = [computed_size(rewriter, AffineMap(0, 3, (low * stride + offset,)), part) for part in parts]
    sizes: list[Mixed] = [
        rewriter.value(new_dim(rewriter, pad.source, dim)) if size == DYNAMIC else size
        for dim, size in enumerate(pad.source.type.shape)
    ]
    rewriter.replace(op, tensor.InsertSliceOp.of(pad.source, op.dest, offsets, sizes, op.mixed_strides))
    return True


def _dest_before_disjoint_inserts(op: tensor.InsertSliceOp) -> Value:
    dest, extents = op.dest, _extents(op)
    for _ in range(_MAX_INSERTS):
        earlier = dest.defined_by(tensor.InsertSliceOp)
        if earlier is None or earlier.source.type.rank != dest.type.rank:
            break
        if not any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in zip(extents, _extents(earlier), strict=True)):
            break
        dest = earlier.dest
    return dest


def _extents(op: tensor.InsertSliceOp) -> list[list[int] | None]:
    """For each dimension, the least and the greatest index written, if they are static."""
    return [
        None if DYNAMIC in (offset, size, stride) else sorted((offset, offset + (size - 1) * stride))
        for offset, size, stride in zip(op.static_offsets, op.static_sizes, op.static_strides, strict=True)
    ]
