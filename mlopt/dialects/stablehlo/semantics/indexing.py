"""Gather and scatter."""

from collections.abc import Sequence

import numpy as np

from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.semantics.arrays import as_results, checked_shape, read
from mlopt.dialects.stablehlo.semantics.reductions import read_promoted
from mlopt.dialects.stablehlo.semantics.regions import ElementFunction
from mlopt.interp import Array, Data, Fault, Machine, Runtime, require_same_shape, semantics
from mlopt.interp.data import Index
from mlopt.interp.faults import spell_index, spell_shape


def _starts(dims: ops.Addressing, indices: Array, shape: Sequence[int]) -> Array:
    """Where each slice of an operand of this shape starts. The last axis has the operand's dimensions."""
    if indices.dtype == np.uint64:
        indices = np.minimum(indices, np.iinfo(np.int64).max)
    vectors = (
        np.moveaxis(indices, dims.index_vector_dim, -1) if dims.index_vector_dim < indices.ndim else indices[..., None]
    )
    require_same_shape("an index and the indexed dimensions", vectors.shape[-1:], (len(dims.indexed_dims),))
    starts = np.zeros(checked_shape((*vectors.shape[:-1], len(shape))), np.int64)
    starts[..., list(dims.indexed_dims)] = vectors
    positions = dict(zip(dims.position_dims(indices.ndim), np.indices(vectors.shape[:-1]), strict=True))
    for dim, index_dim in zip(dims.operand_batching_dims, dims.index_batching_dims, strict=True):
        require_same_shape("batching dimensions", (shape[dim],), (indices.shape[index_dim],))
        starts[..., dim] = positions[index_dim]
    return starts


@semantics
def gather(op: ops.GatherOp | ops.DynamicGatherOp, run: Machine) -> Data:
    operand, dims = read(run, op.operand), op.addressing
    given = op.slice_sizes if isinstance(op, ops.GatherOp) else read(run, op.slice_sizes).tolist()
    kept, starts = dims.kept_dims(operand.ndim), _starts(dims, read(run, op.start_indices), operand.shape)
    sizes = [size if dim in kept else 1 for dim, size in enumerate(given)]
    shape = checked_shape((*starts.shape[:-1], *(sizes[dim] for dim in kept)))
    last_starts = np.subtract(operand.shape, sizes, dtype=np.int64, casting="unsafe")
    if not all(shape):
        slices = np.empty(shape, operand.dtype)
    elif np.any(last_starts < 0):
        raise Fault(f"out of bounds: slices of sizes {spell_index(sizes)} in {spell_shape(operand.shape)}")
    else:
        every_slice = np.lib.stride_tricks.sliding_window_view(operand, sizes)
        chosen = every_slice[(*np.moveaxis(np.clip(starts, 0, last_starts), -1, 0), ...)]
        slices = np.broadcast_to(chosen, (*starts.shape[:-1], *sizes)).reshape(shape)
    return Data(np.moveaxis(slices, range(starts.ndim - 1, len(shape)), dims.window_dims))


@semantics
def scatter(op: ops.ScatterOp, run: Machine) -> list[Runtime]:
    results = [array.copy() for array in read_promoted(run, op.inputs, op.results)]
    dims, shape, combine = op.addressing, results[0].shape, ElementFunction(run, op.body.entry)
    starts, kept = _starts(dims, read(run, op.indices), shape), dims.kept_dims(len(shape))
    last_axes = range(-len(kept), 0)
    updates = [np.moveaxis(array, dims.window_dims, last_axes) for array in read_promoted(run, op.updates, op.results)]
    require_same_shape("the indices and the updates", starts.shape[:-1], updates[0].shape[: starts.ndim - 1])
    window = dict(zip(kept, updates[0].shape[starts.ndim - 1 :], strict=True))
    sizes = [window.get(dim, 1) for dim in range(len(shape))]
    for position in np.ndindex(starts.shape[:-1]):
        place = [slice(start, start + size) for start, size in zip(starts[position].tolist(), sizes, strict=True)]
        if all(part.start >= 0 and part.stop <= bound for part, bound in zip(place, shape, strict=True)):
            index: Index = (*place, ...)
            old = [result[index] for result in results]
            new = [
                array.copy() for array in combine(*old, *(array[(*position, ...)].reshape(sizes) for array in updates))
            ]
            for target, array in zip(old, new, strict=True):
                target[...] = array
    return as_results(results)
