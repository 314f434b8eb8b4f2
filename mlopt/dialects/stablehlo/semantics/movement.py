"""The ops that move, repeat or drop elements."""

from collections.abc import Sequence

import numpy as np

from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.semantics.arrays import checked_shape, converted, padded, read, read_all
from mlopt.interp import Array, Data, Fault, Machine, require_same_shape, semantics
from mlopt.interp.faults import spell_index, spell_shape
from mlopt.interp.reshaping import require_same_count
from mlopt.ir import I64, Operation, Value


def _result_shape(op: Operation, run: Machine, extents: Sequence[Value]) -> tuple[int, ...]:
    """The shape that a dynamic op is given, or else that of the result's type."""
    shape: tuple[int, ...] = op.results[0].shape
    return checked_shape(read(run, extents[0]).tolist()) if extents else shape


@semantics
def iota(op: ops.IotaOp | ops.DynamicIotaOp, run: Machine) -> Data:
    shape, axis = _result_shape(op, run, op.operands), op.iota_dimension
    counted = converted(np.arange(*checked_shape([shape[axis]])), I64, op.result.type)
    return Data(np.broadcast_to(counted.reshape(-1, *[1] * (len(shape) - axis - 1)), shape))


@semantics
def get_dimension_size(op: ops.GetDimensionSizeOp, run: Machine) -> Data:
    return Data(np.asarray(run.shape(op.operand)[op.dimension]).astype(np.int32))


@semantics
def broadcast(op: ops.BroadcastingOp, run: Machine) -> Data:
    array = read(run, op.operand)
    is_prefix = isinstance(op, ops.BroadcastOp)
    shape = (
        (*op.result.shape[: -array.ndim or None], *array.shape)
        if is_prefix
        else _result_shape(op, run, op.operands[1:])
    )
    placed = dict(zip(op.targets, array.shape, strict=True))
    if any(size not in (1, shape[target]) for target, size in placed.items()):
        raise Fault(f"cannot broadcast {spell_shape(array.shape)} to {spell_shape(shape)}")
    aligned = array.transpose(np.argsort(op.targets)).reshape([placed.get(dim, 1) for dim in range(len(shape))])
    return Data(np.broadcast_to(aligned, shape))


@semantics
def reshape(op: ops.ReshapeOp | ops.DynamicReshapeOp, run: Machine) -> Data:
    array, shape = read(run, op.operand), _result_shape(op, run, op.operands[1:])
    require_same_count(array.shape, shape)
    return Data(array.reshape(checked_shape(shape)))


@semantics
def transpose(op: ops.TransposeOp, run: Machine) -> Data:
    return Data(read(run, op.operand).transpose(op.permutation))


@semantics
def reverse(op: ops.ReverseOp, run: Machine) -> Data:
    return Data(np.asarray(np.flip(read(run, op.operand), tuple(op.dimensions))))


@semantics
def concatenate(op: ops.ConcatenateOp, run: Machine) -> Data:
    arrays = read_all(run, op.inputs)
    first, *others = (tuple(np.delete(array.shape, op.dimension).tolist()) for array in arrays)
    for other in others:
        require_same_shape("the inputs' other dimensions", first, other)
    checked_shape([sum(array.size for array in arrays)])
    return Data(np.concatenate(arrays, op.dimension))


@semantics
def slice_(op: ops.SliceOp | ops.RealDynamicSliceOp, run: Machine) -> Data:
    array, *bounds = read_all(run, op.operands)
    ranges = op.ranges if isinstance(op, ops.SliceOp) else np.transpose(bounds).tolist()
    for (start, limit, stride), size in zip(ranges, array.shape, strict=True):
        if not (0 <= start <= limit <= size and stride > 0):
            raise Fault(f"out of bounds: range {start}:{limit}:{stride} of {spell_shape(array.shape)}")
    return Data(array).read(tuple(slice(*bounds) for bounds in ranges))


def _clamped(array: Array, starts: Sequence[Array], sizes: Sequence[int]) -> tuple[slice, ...]:
    if any(size > bound for size, bound in zip(sizes, array.shape, strict=True)):
        raise Fault(f"out of bounds: a slice of sizes {spell_index(sizes)} in {spell_shape(array.shape)}")
    parts = zip(starts, sizes, array.shape, strict=True)
    return tuple(slice(at := min(max(int(start), 0), bound - size), at + size) for start, size, bound in parts)


@semantics
def dynamic_slice(op: ops.DynamicSliceOp, run: Machine) -> Data:
    array, *starts = read_all(run, op.operands)
    return Data(array).read(_clamped(array, starts, op.slice_sizes))


@semantics
def dynamic_update_slice(op: ops.DynamicUpdateSliceOp, run: Machine) -> Data:
    array, update, *starts = read_all(run, op.operands)
    return Data(array).updated(_clamped(array, starts, update.shape), Data(update))


@semantics
def pad(op: ops.PadOp | ops.DynamicPadOp, run: Machine) -> Data:
    array, value, *amounts = read_all(run, op.operands)
    if isinstance(op, ops.PadOp):
        amounts = [np.array(sizes) for sizes in (op.edge_padding_low, op.edge_padding_high, op.interior_padding)]
    low, high, interior = (sizes.tolist() for sizes in amounts)
    return Data(padded(array, value, list(zip(low, high, strict=True)), interior))
