"""New views of an allocation, and questions about a view. None of them touches its elements."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

import numpy as np

from mlopt.dialects.memref import ops
from mlopt.interfaces import FunctionLike
from mlopt.interfaces.arenas import is_arena
from mlopt.interp import Buffer, Data, Fault, Machine, Runtime, Unrunnable, index_data, lanewise, semantics
from mlopt.interp.faults import spell_index, spell_shape
from mlopt.interp.indexing import dimension, out_of_bounds, sizes_for, slice_of
from mlopt.interp.memory import row_major
from mlopt.interp.numbers import lanes_of
from mlopt.interp.reshaping import collapsed, require_expansion, require_same_count
from mlopt.interp.tenants import Tenant
from mlopt.ir import DYNAMIC, Value


@semantics
def same_view(op: ops.CastOp | ops.MemorySpaceCastOp | ops.AssumeAlignmentOp, run: Machine) -> Buffer:
    return run.buffer(op.operands[0])


@semantics
def distinct_objects(op: ops.DistinctObjectsOp, run: Machine) -> list[Runtime]:
    buffers = [run.buffer(value) for value in op.inputs]
    for index, buffer in enumerate(buffers):
        if any(buffer.overlaps(other) for other in buffers[:index]):
            raise buffer.allocation.fault(f"operand {index} overlaps an earlier one")
    return [*buffers]


@semantics
def subview(op: ops.SubViewOp, run: Machine) -> Buffer:
    source = run.buffer(op.source)
    offsets, sizes, steps = slice_of(run, source, op.slice)
    offset = source.offset + sum(start * stride for start, stride in zip(offsets, source.strides, strict=True))
    dropped = op.dropped_dims if op.result.type.rank < len(sizes) else ()
    kept = [dim for dim in range(len(sizes)) if dim not in dropped]
    return source.view(offset, [sizes[dim] for dim in kept], [steps[dim] * source.strides[dim] for dim in kept])


@semantics
def reinterpret_cast(op: ops.ReinterpretCastOp, run: Machine) -> Buffer:
    (offset,), sizes, strides = (run.indices(numbers, "a view") for numbers in op.slice)
    return run.buffer(op.source).view(offset, sizes, strides)


@semantics
def transpose(op: ops.TransposeOp, run: Machine) -> Buffer:
    source, order = run.buffer(op.source), [dim for dim in op.permutation.dim_positions if dim is not None]
    return source.view(source.offset, [source.shape[dim] for dim in order], [source.strides[dim] for dim in order])


@semantics
def view(op: ops.ViewOp, run: Machine) -> Buffer:
    source, type, shift = run.buffer(op.source), op.result.type, run.index(op.byte_shift)
    sizes, dtype, lanes = tuple(sizes_for(run, type.shape, op.sizes)), run.numbers(type).stored, lanes_of(type)
    if dtype.hasobject:
        raise Unrunnable(f"cannot view bytes as '{type.element}'")
    size = prod(sizes + lanes) * dtype.itemsize
    if min(shift, *sizes, 0) < 0 or shift + size > source.shape[0]:
        raise out_of_bounds(source, f"a view of {size} bytes at {shift}, in {source.shape[0]} bytes")
    tenant = source.tenant
    if op.source not in run.arenas:
        run.arenas[op.source] = _is_arena(op.source)
    if run.arenas[op.source]:
        mark = run.mark("data that an overlapping buffer in the arena overwrote")
        tenant = Tenant(mark, np.zeros(source.allocation.cells.size, bool))
    return Buffer(source.allocation, dtype, lanes, source.base + shift, 0, sizes, row_major(sizes), tenant)


def _is_arena(memory: Value) -> bool:
    """Whether it has the form that `--plan-memory` gives: aligned bytes, which only views and a free use."""
    if isinstance(function := memory.block.parent, FunctionLike) and not memory.op and memory.block.is_entry:
        is_aligned = is_arena(function, memory.index)
    else:
        is_aligned = isinstance(memory.op, ops.AllocOp) and memory.op.alignment is not None
    return is_aligned and all(isinstance(use.op, ops.ViewOp | ops.DeallocOp) for use in memory.use_set)


@semantics
def reshape(op: ops.ReshapeOp, run: Machine) -> Buffer:
    source, sizes = run.buffer(op.source), run.defined(run.buffer(op.shape).read(), "a size").tolist()
    require_same_count(source.shape, sizes)
    if not source.is_contiguous:
        raise Fault(f"cannot reshape a buffer with the strides {spell_index(source.strides)}")
    return source.view(source.offset, sizes, row_major(sizes))


@semantics
def expand_shape(op: ops.ExpandShapeOp, run: Machine) -> Buffer:
    source, sizes = run.buffer(op.src), run.indices(op.mixed_output_shape, "a size")
    require_expansion(source.shape, sizes, op.reassociation)
    groups = zip(op.reassociation, source.strides, strict=True)
    strides = [stride * step for group, stride in groups for step in row_major([sizes[dim] for dim in group])]
    return source.view(source.offset, sizes, strides or [1] * len(sizes))


@semantics
def collapse_shape(op: ops.CollapseShapeOp, run: Machine) -> Buffer:
    source = run.buffer(op.src)
    strides = [_collapsed_stride(source, group) for group in op.reassociation]
    return source.view(source.offset, collapsed(source.shape, op.reassociation), strides)


def _collapsed_stride(source: Buffer, group: Sequence[int]) -> int:
    shape, strides = source.shape, source.strides
    dims = [dim for dim in group if shape[dim] != 1] or [group[-1]]
    if 0 not in shape and any(strides[outer] != strides[inner] * shape[inner] for outer, inner in pairwise(dims)):
        raise Fault(
            f"cannot collapse the dimensions {spell_index(group)} of a buffer with sizes {spell_shape(shape)} "
            f"and strides {spell_index(strides)}"
        )
    return strides[dims[-1]]


@semantics
@lanewise
def dim(op: ops.DimOp, run: Machine) -> Data:
    return dimension(run, op.source, op.index)


@semantics
@lanewise
def rank(op: ops.RankOp, run: Machine) -> Data:
    return index_data(len(run.shape(op.memref)))


@semantics
def pointer(op: ops.ExtractAlignedPointerAsIndexOp, run: Machine) -> Data:
    return index_data(run.buffer(op.source).address)


@semantics
def strided_metadata(op: ops.ExtractStridedMetadataOp, run: Machine) -> list[Runtime]:
    """Where the type and the buffer differ, in a stride that no address depends on, the type wins."""
    source, layout = run.buffer(op.source), op.source.type.strided
    assert layout
    pairs = zip((layout.offset, *layout.strides), (source.offset, *source.strides), strict=True)
    offset, *strides = (actual if declared == DYNAMIC else declared for declared, actual in pairs)
    return [source.view(0, (), ()), *map(index_data, (offset, *source.shape, *strides))]
