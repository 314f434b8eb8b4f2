"""What the ops of the tensor dialect compute."""

from math import prod
from typing import Any

import numpy as np

from mlopt.dialects.tensor import ops
from mlopt.interp import (
    Data,
    Fault,
    Machine,
    Runtime,
    index_data,
    is_lanewise,
    joined,
    lanewise,
    numbers_of,
    require_same_shape,
    semantics,
)
from mlopt.interp.data import Index
from mlopt.interp.elementwise import apply
from mlopt.interp.faults import spell_index, spell_shape
from mlopt.interp.indexing import checked, dimension, element_index, grid, kept_dims, sizes_for, slice_index, slice_of
from mlopt.interp.kernels import bitcast_to
from mlopt.interp.memory import cells_at
from mlopt.interp.numbers import lanes_of
from mlopt.interp.reshaping import collapsed, require_expansion, require_same_count
from mlopt.ir import Block, RankedTensorType, ShapedType, Value


@semantics
def empty(op: ops.EmptyOp, run: Machine) -> Data:
    return run.undefined(op.result.type, sizes_for(run, op.result.type.shape, op.dynamic_sizes))


@semantics
def splat(op: ops.SplatOp, run: Machine) -> Data:
    type = op.aggregate.type
    return run.storable(op.input).broadcast(run.undefined(type, sizes_for(run, type.shape, op.dynamic_sizes)).shape)


@semantics
def from_elements(op: ops.FromElementsOp, run: Machine) -> Data:
    type = op.result.type
    if not op.elements:
        return run.undefined(type, type.shape)
    return joined(np.stack, [run.storable(element) for element in op.elements]).reshape(type.shape + lanes_of(type))


def _tabulate(run: Machine, body: Block, tensor: Data, points: list[Any]) -> None:
    """Set the elements at `points`, which has an array for each dimension, to what `body` yields there."""
    yielded, shape = body.terminator.operands[0], np.broadcast_shapes(*(axis.shape for axis in points))
    if is_lanewise(body) and prod(shape) and numbers_of(yielded.type).width:
        run.run(body, [index_data(axis) for axis in points])
        tensor.write(tuple(points), run.data(yielded))
        return
    points = [np.broadcast_to(axis, shape) for axis in points]
    for position in np.ndindex(shape):
        point = tuple(axis[position] for axis in points)
        run.run(body, [index_data(index) for index in point])
        tensor.write(point, run.storable(yielded))


@semantics
def generate(op: ops.GenerateOp, run: Machine) -> Data:
    shape = sizes_for(run, op.result.type.shape, op.dynamic_extents)
    tensor = run.undefined(op.result.type, shape).copy()
    _tabulate(run, op.body.entry, tensor, grid(shape))
    return tensor.read()


@semantics
def pad(op: ops.PadOp, run: Machine) -> Data:
    sizes, low, high = run.shape(op.source), run.indices(op.mixed_low, "a size"), run.indices(op.mixed_high, "a size")
    if min(low + high, default=0) < 0:
        raise Fault(f"negative padding: low {spell_index(low)}, high {spell_index(high)}")
    shape = [sum(parts) for parts in zip(low, sizes, high, strict=True)]
    inside = slice_index(low, sizes, [1] * len(sizes))
    tensor = run.undefined(op.result.type, shape).updated(inside, run.data(op.source))
    is_padding = np.ones(shape, bool)
    is_padding[inside] = False
    if is_padding.any():
        _tabulate(run, op.body.entry, tensor, list(np.nonzero(is_padding)))
    return tensor.read()


@semantics
@lanewise
def extract(op: ops.ExtractOp, run: Machine) -> Runtime:
    tensor = run.data(op.tensor)
    return run.element(tensor.read(element_index(run, tensor, op.indices)), op.result.type)


@semantics
def insert(op: ops.InsertOp, run: Machine) -> Data:
    dest = run.data(op.dest)
    return dest.updated(element_index(run, dest, op.indices), run.storable(op.scalar))


@semantics
def cast(op: ops.CastOp, run: Machine) -> Data:
    return run.data(op.source)


@semantics
def bitcast(op: ops.BitcastOp, run: Machine) -> Data:
    return apply(bitcast_to(numbers_of(op.dest.type)), op, run)


@semantics
@lanewise
def dim(op: ops.DimOp, run: Machine) -> Data:
    return dimension(run, op.source, op.index)


@semantics
@lanewise
def rank(op: ops.RankOp, run: Machine) -> Data:
    return index_data(len(run.shape(op.tensor)))


def _reshaped(run: Machine, tensor: Value, sizes: list[int]) -> Data:
    return run.data(tensor).reshape((*sizes, *lanes_of(tensor.type_as(ShapedType))))


@semantics
def reshape(op: ops.ReshapeOp, run: Machine) -> Data:
    sizes = run.array(op.shape, "a size").tolist()
    require_same_count(run.shape(op.source), sizes)
    return _reshaped(run, op.source, sizes)


@semantics
def collapse_shape(op: ops.CollapseShapeOp, run: Machine) -> Data:
    return _reshaped(run, op.src, collapsed(run.shape(op.src), op.reassociation))


@semantics
def expand_shape(op: ops.ExpandShapeOp, run: Machine) -> Data:
    sizes = run.indices(op.mixed_output_shape, "a size")
    require_expansion(run.shape(op.src), sizes, op.reassociation)
    return _reshaped(run, op.src, sizes)


@semantics
def extract_slice(op: ops.ExtractSliceOp, run: Machine) -> Data:
    source, type = run.data(op.source), op.result.type
    offsets, sizes, strides = slice_of(run, source, op.slice)
    part = source.read(slice_index(offsets, sizes, strides))
    if type.rank == len(sizes):
        return part
    return part.reshape((*(sizes[dim] for dim in kept_dims(op.static_sizes, type.shape)), *lanes_of(type)))


def _insertion(op: ops.InsertSliceOp | ops.ParallelInsertSliceOp, run: Machine) -> tuple[Index, Data]:
    offsets, sizes, strides = slice_of(run, run.data(op.dest), op.slice)
    kept = tuple(sizes[dim] for dim in kept_dims(op.static_sizes, op.source.type.shape))
    require_same_shape("the source and the slice", run.shape(op.source), kept)
    return slice_index(offsets, sizes, strides), _reshaped(run, op.source, sizes)


@semantics
def insert_slice(op: ops.InsertSliceOp, run: Machine) -> Data:
    return run.data(op.dest).updated(*_insertion(op, run))


@semantics
def parallel_insert_slice(op: ops.ParallelInsertSliceOp, run: Machine) -> None:
    if op.dest not in run.shared_outputs:
        raise Fault("the destination is not a shared output of a parallel loop")
    output, races = run.shared_outputs[op.dest]
    index, source = _insertion(op, run)
    races.record(op, "write", op.dest, output.array.size, cells_at(output.shape, index))
    output.write(index, source)


@semantics
def concat(op: ops.ConcatOp, run: Machine) -> Data:
    first, *others = parts = [run.data(value) for value in op.inputs]
    for other in others:
        if first.shape[: op.dim] + first.shape[op.dim + 1 :] != other.shape[: op.dim] + other.shape[op.dim + 1 :]:
            raise Fault(f"sizes of the operands disagree: {spell_shape(first.shape)} and {spell_shape(other.shape)}")
    return joined(lambda arrays: np.concatenate(arrays, op.dim), parts)


def _coordinates(
    run: Machine, whole: Value[RankedTensorType], indices: Value, dims: tuple[int, ...]
) -> tuple[Index, tuple[int, ...]]:
    """The elements of `whole` that a gather or scatter names, and their shape without `dims`."""
    coordinates, sizes = run.array(indices).astype(np.int64), run.shape(whole)
    rest = [size for dim, size in enumerate(sizes) if dim not in dims]
    free, spread = iter(grid(rest)), (..., *[None] * len(rest))
    index = [coordinates[..., dims.index(dim)][spread] if dim in dims else next(free) for dim in range(len(sizes))]
    return checked(run.data(whole), index), (*coordinates.shape[:-1], *rest)


@semantics
def gather(op: ops.GatherOp, run: Machine) -> Data:
    dims = tuple(op.gather_dims)
    gathered = run.data(op.source).read(_coordinates(run, op.source, op.indices, dims)[0])
    batch = len(run.shape(op.indices)) - 1
    if op.result.type.rank == batch + op.source.type.rank:
        return gathered.moved(lambda array: np.expand_dims(array, [batch + dim for dim in dims]))
    return gathered


@semantics
def scatter(op: ops.ScatterOp, run: Machine) -> Data:
    dest, source = run.data(op.dest), run.data(op.source)
    index, shape = _coordinates(run, op.dest, op.indices, tuple(op.scatter_dims))
    require_same_count(run.shape(op.source), shape)
    if np.unique(cells_at(dest.shape, index)).size < source.array.size:
        raise Fault("the coordinates are not unique")
    return dest.updated(index, _reshaped(run, op.source, list(shape)))
