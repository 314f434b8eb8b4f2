"""Moving vectors to and from memrefs and tensors. A lane that is switched off touches nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlopt.dialects.vector import ops
from mlopt.dialects.vector.semantics.masks import enclosing_mask
from mlopt.interp import Array, Buffer, Data, Machine, semantics
from mlopt.interp.data import Index
from mlopt.interp.indexing import checked, grid, vector_index
from mlopt.interp.memory import row_major
from mlopt.interp.numbers import lanes_of
from mlopt.ir import Operation, ShapedType, Value


def _active_part(base: Data | Buffer, index: list[Any], active: Array) -> Index:
    return checked(base, [np.broadcast_to(position, active.shape)[active] for position in index])


def _read(base: Data | Buffer, index: list[Any], active: Array, inactive: Data) -> Data:
    if active.all():
        return base.read(checked(base, index)).broadcast(inactive.shape)
    return inactive.updated(active, base.read(_active_part(base, index, active))) if active.any() else inactive


def _write(base: Data | Buffer, index: list[Any], active: Array, vector: Data) -> Data | None:
    """Returns the new value of a tensor."""
    target = base.copy() if isinstance(base, Data) else base
    if active.any():
        part = vector.read(active)
        target.write(_active_part(base, index, active), part if index else part.read(0))
    return target.read() if isinstance(target, Data) else None


def _mask(op: Operation, own: Value | None, run: Machine) -> Array | None:
    masks = [run.defined(mask, "a mask") for mask in (own and run.data(own), enclosing_mask(op, run)) if mask]
    return np.logical_and.reduce(masks) if masks else None


def _transfer(op: ops.TransferReadOp | ops.TransferWriteOp, run: Machine) -> tuple[list[Any], Array]:
    """The index of each lane, and whether it is switched on."""
    dims, sizes = op.permutation_map.dim_positions, run.shape(op.base)
    shape = op.vector_type.shape[: len(dims)]
    index: list[Any] = list(run.indices(op.indices))
    active = np.ones(shape, bool)
    for dim, steps, in_bounds in zip(dims, grid(shape), op.in_bounds, strict=True):
        if dim is not None:
            index[dim] = index[dim] + steps
            if not in_bounds:
                active &= index[dim] < sizes[dim]
    if (mask := _mask(op, op.mask, run)) is not None:
        # A mask has the dimensions that are not broadcast, in the order of the base.
        lanes = {dim: steps for dim, steps in zip(dims, grid(shape), strict=True) if dim is not None}
        active &= mask[tuple(lanes[dim] for dim in sorted(lanes))] if lanes else mask.all()
    return index, active


@semantics
def transfer_read(op: ops.TransferReadOp, run: Machine) -> Data:
    return _read(run.shaped(op.base), *_transfer(op, run), run.data(op.padding).broadcast(op.vector_type.shape))


@semantics
def transfer_write(op: ops.TransferWriteOp, run: Machine) -> Data | None:
    return _write(run.shaped(op.base), *_transfer(op, run), run.data(op.value_to_store))


def _contiguous(run: Machine, base: Value[ShapedType], indices: Sequence[Value], shape: tuple[int, ...]) -> list[Any]:
    if indices and len(shape) == 1 and not lanes_of(base.type):
        return _advanced(run, base, indices, np.arange(shape[0]))
    return vector_index(run.indices(indices), () if lanes_of(base.type) else shape)


@semantics
def load(op: ops.LoadOp, run: Machine) -> Data:
    base, shape = run.buffer(op.base), op.result.type.shape
    return base.read(checked(base, _contiguous(run, op.base, op.indices, shape))).reshape(shape)


@semantics
def store(op: ops.StoreOp, run: Machine) -> None:
    base, vector = run.buffer(op.base), run.data(op.value_to_store)
    index = _contiguous(run, op.base, op.indices, vector.shape)
    base.write(checked(base, index), vector if index or base.lanes else vector.reshape(()))


def _under_mask(
    op: ops.MaskedLoadOp | ops.MaskedStoreOp | ops.ExpandLoadOp | ops.CompressStoreOp, run: Machine
) -> tuple[list[Any], Array]:
    active = run.array(op.mask, "a mask")
    if isinstance(op, ops.MaskedLoadOp | ops.MaskedStoreOp):
        return _contiguous(run, op.base, op.indices, active.shape), active
    return _advanced(run, op.base, op.indices, active.cumsum().reshape(active.shape) - 1), active


def _advanced(run: Machine, base: Value, start: Sequence[Value], steps: Array) -> list[Any]:
    """The indices that lie `steps` elements after `start`. Dense rows follow one another."""
    shaped, shape = run.shaped(base), run.shape(base)
    index: list[Any] = list(run.indices(start))
    carry: Any = steps
    for dim in reversed(range(len(index))):
        index[dim] = index[dim] + carry
        if not dim or not shape[dim] or (isinstance(shaped, Buffer) and not shaped.is_contiguous):
            break
        carry, index[dim] = np.divmod(index[dim], shape[dim])
    return index


@semantics
def masked_load(op: ops.MaskedLoadOp | ops.ExpandLoadOp, run: Machine) -> Data:
    return _read(run.buffer(op.base), *_under_mask(op, run), run.data(op.pass_thru))


@semantics
def masked_store(op: ops.MaskedStoreOp | ops.CompressStoreOp, run: Machine) -> None:
    _write(run.buffer(op.base), *_under_mask(op, run), run.data(op.value_to_store))


def _indexed(op: ops.GatherOp | ops.ScatterOp, run: Machine) -> tuple[list[Any], Array]:
    active, steps = _mask(op, op.mask, run), run.data(op.indices)
    assert active is not None
    run.defined(steps.read(active), "an index")
    return _advanced(run, op.base, op.offsets, steps.array.astype(np.int64)), active


@semantics
def gather(op: ops.GatherOp, run: Machine) -> Data:
    return _read(run.shaped(op.base), *_indexed(op, run), run.data(op.pass_thru))


@semantics
def scatter(op: ops.ScatterOp, run: Machine) -> Data | None:
    return _write(run.shaped(op.base), *_indexed(op, run), run.data(op.value_to_store))


@semantics
def type_cast(op: ops.TypeCastOp, run: Machine) -> Buffer:
    source, type = run.buffer(op.memref), op.result.type
    return replace(source, lanes=lanes_of(type), shape=type.shape, strides=row_major(type.shape))
