"""The types of views: what slicing, reshaping and transposing do to strides and offset."""

from collections.abc import Sequence
from functools import reduce

from mlopt.dialects.common.mixed import static_part
from mlopt.dialects.common.reshapes import Groups, collapsed_shape
from mlopt.dialects.common.slices import dropped_unit_dims, unmatched_dims, without_dims
from mlopt.interfaces import Mixed
from mlopt.ir import DYNAMIC, AffineMap, MemRefType, StridedLayout, Type
from mlopt.ir.layouts import add_sizes, multiply_sizes


def strided_layout(type: MemRefType) -> StridedLayout:
    """The strides and offset of a type that is known to have them."""
    assert type.strided, type
    return type.strided


def subview_type(
    source: MemRefType, offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
) -> MemRefType:
    """The type of a subview that keeps all dimensions."""
    layout = strided_layout(source)
    offset = reduce(add_sizes, map(multiply_sizes, static_part(offsets), layout.strides), layout.offset)
    steps = tuple(map(multiply_sizes, static_part(strides), layout.strides))
    return source.replace(shape=static_part(sizes), layout=StridedLayout(steps, offset))


def rank_reduced_subview_type(
    shape: Sequence[int], source: MemRefType, offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
) -> MemRefType:
    """The type of a subview that drops dimensions of size one to arrive at `shape`."""
    full = subview_type(source, offsets, sizes, strides)
    dropped = dropped_unit_dims(full.shape, shape, keep_first=True)
    assert dropped is not None, (full, shape)
    return drop_dims(full, dropped)


def drop_dims(type: MemRefType, dropped: Sequence[int]) -> MemRefType:
    layout = strided_layout(type)
    reduced = StridedLayout(without_dims(layout.strides, dropped), layout.offset)
    return type.replace(shape=without_dims(type.shape, dropped), layout=reduced)


def dropped_view_dims(full: MemRefType, reduced: MemRefType) -> list[int] | None:
    """The dimensions of size one that `reduced` lacks. Strides tell apart those that sizes cannot."""
    dims, kept = (list(zip(type.shape, strided_layout(type).strides, strict=True)) for type in (full, reduced))
    if unmatched_dims(strided_layout(full).strides, strided_layout(reduced).strides) is None:
        return None
    dropped = unmatched_dims(dims, kept)
    if dropped is None:
        # mlir-opt lets a dimension of size one have the stride of another, since no index ever scales it.
        dropped = unmatched_dims(*([(size, size != 1 and step) for size, step in side] for side in (dims, kept)))
    return dropped if dropped is not None and all(full.shape[dim] == 1 for dim in dropped) else None


def expanded_type(source: MemRefType, shape: Sequence[int], groups: Groups) -> MemRefType:
    if source.has_identity_layout:
        return source.replace(shape=tuple(shape), layout=None)
    layout, strides = strided_layout(source), [1] * len(shape)
    for group, stride in zip(groups, layout.strides, strict=True):
        running = stride
        for dim in reversed(group):
            strides[dim], running = running, multiply_sizes(running, shape[dim])
    return source.replace(shape=tuple(shape), layout=StridedLayout(tuple(strides), layout.offset))


def collapsed_type(source: MemRefType, groups: Groups, *, strict: bool = False) -> MemRefType | None:
    """None if some group cannot be contiguous in memory or, when `strict`, is not known to be."""
    shape = source.shape
    if source.has_identity_layout:
        return source.replace(shape=collapsed_shape(shape, groups), layout=None)
    if (layout := source.strided) is None:
        return None
    strides = []
    for group in groups:
        # The stride of a dimension of size one means nothing, and a dynamic size may turn out to be one.
        inner = next((dim for dim in reversed(group) if shape[dim] != 1), group[0])
        running = layout.strides[inner] if shape[inner] != DYNAMIC or inner == group[0] else DYNAMIC
        strides.append(running)
        for dim in reversed(group[1:]):
            running, outer = multiply_sizes(running, shape[dim]), layout.strides[dim - 1]
            if shape[dim - 1] != 1 and (strict if DYNAMIC in (running, outer) else running != outer):
                return None
    return source.replace(shape=collapsed_shape(shape, groups), layout=StridedLayout(tuple(strides), layout.offset))


def is_guaranteed_collapsible(source: MemRefType, groups: Groups) -> bool:
    return collapsed_type(source, groups, strict=True) is not None


def transposed_type(source: MemRefType, permutation: AffineMap) -> MemRefType:
    layout, dims = strided_layout(source), [dim for dim in permutation.dim_positions if dim is not None]
    permuted = StridedLayout(tuple(layout.strides[dim] for dim in dims), layout.offset)
    return source.replace(shape=tuple(source.shape[dim] for dim in dims), layout=permuted)


def is_fully_static(type: Type) -> bool:
    """Whether `type` is a strided memref whose sizes, strides and offset are all static."""
    if not isinstance(type, MemRefType) or not type.strided:
        return False
    return DYNAMIC not in (*type.shape, *type.strided.strides, type.strided.offset)
