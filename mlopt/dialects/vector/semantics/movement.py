"""Ops that only move the elements of vectors."""

import numpy as np

from mlopt.dialects.vector import ops
from mlopt.interp import Data, Machine, Runtime, joined, semantics
from mlopt.interp.indexing import checked, slice_index
from mlopt.ir import VectorType

_POISON_INDEX = -1


@semantics
def extract(op: ops.ExtractOp, run: Machine) -> Data:
    source, position, type = run.data(op.source), run.indices(op.position), op.result.type
    shape = type.shape if isinstance(type, VectorType) else ()
    if _POISON_INDEX in position:
        return run.undefined(type, shape, "poison")
    return source.read(checked(source, position)).reshape(shape)


@semantics
def insert(op: ops.InsertOp, run: Machine) -> Data:
    dest, position = run.data(op.dest), run.indices(op.position)
    if _POISON_INDEX in position:
        return run.undefined(op.result.type, dest.shape, "poison")
    return dest.updated(checked(dest, position), run.data(op.value_to_store).reshape(dest.shape[len(position) :]))


@semantics
def extract_strided_slice(op: ops.ExtractStridedSliceOp, run: Machine) -> Data:
    return run.data(op.source).read(slice_index(op.offsets, op.sizes, op.strides))


@semantics
def insert_strided_slice(op: ops.InsertStridedSliceOp, run: Machine) -> Data:
    part, rank = run.data(op.value_to_store), len(op.offsets)
    sizes = (1,) * (rank - len(part.shape)) + part.shape
    return run.data(op.dest).updated(slice_index(op.offsets, sizes, [1] * rank), part)


@semantics
def scalable_extract(op: ops.ScalableExtractOp, run: Machine) -> Data:
    source = run.data(op.source)
    return source.read(checked(source, [op.pos + np.arange(op.result.type.shape[0])]))


@semantics
def scalable_insert(op: ops.ScalableInsertOp, run: Machine) -> Data:
    dest, part = run.data(op.dest), run.data(op.value_to_store)
    return dest.updated(checked(dest, [op.pos + np.arange(part.shape[0])]), part)


@semantics
def from_elements(op: ops.FromElementsOp, run: Machine) -> Data:
    return joined(np.stack, [run.data(element) for element in op.elements]).reshape(op.dest.type.shape)


@semantics
def to_elements(op: ops.ToElementsOp, run: Machine) -> list[Runtime]:
    source = run.data(op.source)
    return [source.read(position) for position in np.ndindex(source.shape)]


@semantics
def broadcast(op: ops.BroadcastOp, run: Machine) -> Data:
    return run.data(op.source).broadcast(op.vector.type.shape)


@semantics
def shape_cast(op: ops.ShapeCastOp, run: Machine) -> Data:
    return run.data(op.source).reshape(op.result.type.shape)


@semantics
def transpose(op: ops.TransposeOp, run: Machine) -> Data:
    return run.data(op.vector).transpose(op.permutation)


@semantics
def shuffle(op: ops.ShuffleOp, run: Machine) -> Data:
    both = joined(lambda arrays: np.concatenate(np.atleast_1d(*arrays)), [run.data(value) for value in op.operands])
    picks = np.array(op.mask)
    shuffled = both.read(picks)
    is_poison = (picks == _POISON_INDEX).reshape((-1,) + (1,) * (len(shuffled.shape) - 1))
    return run.poisoned(shuffled, is_poison)


@semantics
def interleave(op: ops.InterleaveOp, run: Machine) -> Data:
    pairs = joined(lambda arrays: np.stack(arrays, -1), [run.data(op.lhs), run.data(op.rhs)])
    return pairs.reshape(op.result.type.shape)


@semantics
def deinterleave(op: ops.DeinterleaveOp, run: Machine) -> list[Runtime]:
    return [run.data(op.source).read((..., slice(start, None, 2))) for start in (0, 1)]


@semantics
def bitcast(op: ops.BitCastOp, run: Machine) -> Data:
    """Elements are packed without padding, the first in the lowest bits."""
    source, before, after = run.data(op.source), run.numbers(op.source.type), run.numbers(op.result.type)
    shape = op.result.type.shape
    bits = before.unsigned(source.array).astype(object)[..., None] >> np.arange(before.width, dtype=object) & 1
    packed = (bits.reshape(*shape, after.width) << np.arange(after.width, dtype=object)).sum(-1)
    marks = None if source.marks is None else source.marks.repeat(before.width).reshape(*shape, after.width).max(-1)
    return Data(after.from_bits(np.asarray(packed, object)), marks)
