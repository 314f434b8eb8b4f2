"""Slices, pads and reshapes, for sizes that may be static or computed."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

from mlopt.convert.stablehlo.scalars import Scalar, Size, greatest, mixed
from mlopt.convert.stablehlo.tensors import TensorBuilder
from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.common.mixed import static_part
from mlopt.dialects.common.reshapes import collapsed_shape
from mlopt.dialects.tensor import ops as tensor
from mlopt.ir import INDEX, Block, Region, Value, element_type


class Box:
    """A rectangular part of a tensor. As a tensor of its own, it has only the dimensions that are `kept`."""

    def __init__(
        self,
        offsets: Sequence[Size],
        sizes: Sequence[Size],
        strides: Sequence[Size] | None = None,
        kept: Sequence[int] | None = None,
    ) -> None:
        self.offsets, self.sizes, self.strides = list(offsets), list(sizes), list(strides or [1] * len(sizes))
        self.shape = self.sizes if kept is None else [self.sizes[dim] for dim in kept]

    @property
    def is_single(self) -> bool:
        return all(size == 1 for size in self.sizes)

    def is_all_of(self, sizes: Sequence[Size]) -> bool:
        return self.sizes == self.shape == sizes and set(self.offsets) <= {0} and set(self.strides) <= {1}

    def read(self, b: TensorBuilder, source: Value) -> Value:
        if self.is_all_of(b.sizes(source)):
            return source
        if 0 in self.sizes:
            return b.empty(self.shape, element_type(source.type))
        if self.is_single or b.uniform(source):
            return b.full(self.shape, b.element(source, self.offsets))
        type = source.type.replace(shape=static_part(mixed(self.shape)))
        return b.sized(b.value(tensor.ExtractSliceOp.of(source, *self._numbers(), type)), self.shape)

    def write(self, b: TensorBuilder, part: Value, dest: Value) -> Value:
        """`dest` with this part replaced."""
        if 0 in self.sizes:
            return dest
        if self.is_all_of(sizes := b.sizes(dest)):
            return cast_to(b, part, dest.type)
        if self.is_single:
            return b.sized(b.with_element(dest, self.offsets, b.element(part)), sizes)
        part = cast_to(b, part, part.type.replace(shape=static_part(mixed(self.shape))))
        return b.sized(b.value(tensor.InsertSliceOp.of(part, dest, *self._numbers())), sizes)

    def _numbers(self) -> tuple[list[Value | int], list[Value | int], list[Value | int]]:
        return mixed(self.offsets), mixed(self.sizes), mixed(self.strides)


def line(axis: int, others: Sequence[Size], length: Size) -> Box:
    """The first elements along an axis, at these indices of the other dimensions."""
    before, after = others[:axis], others[axis:]
    return Box([*before, 0, *after], [*[1] * len(before), length, *[1] * len(after)], kept=[axis])


def pad(
    b: TensorBuilder, source: Value, value: Scalar, margins: Sequence[Sequence[Size]], gaps: Sequence[Size]
) -> Value:
    """Adds the gaps and the positive margins, then cuts the negative ones off."""
    sizes = b.sizes(source)
    low, high = ([greatest(pair[side], 0) for pair in margins] for side in (0, 1))
    spread = [size if gap == 0 else size + greatest(size - 1, 0) * gap for size, gap in zip(sizes, gaps, strict=True)]
    grown = [size + before + after for size, before, after in zip(spread, low, high, strict=True)]
    if any(gap != 0 for gap in gaps) or 0 in sizes:
        source = Box(low, sizes, [gap + 1 for gap in gaps]).write(b, source, b.full(grown, value))
    elif grown != sizes:
        margin = Block([INDEX] * len(sizes), [tensor.YieldOp(value=value.stored())])
        source = b.sized(b.value(tensor.PadOp.of(source, mixed(low), mixed(high), Region(margin))), grown)
    cuts = [[greatest(-amount, 0) for amount in pair] for pair in margins]
    remaining = [size - before - after for size, (before, after) in zip(grown, cuts, strict=True)]
    if any(isinstance(size, int) and size <= 0 for size in remaining):
        return b.empty([greatest(size, 0) for size in remaining], value.type)
    return Box([before for before, _ in cuts], remaining).read(b, source)


def reshape(b: TensorBuilder, source: Value, sizes: Sequence[Size]) -> Value:
    """A collapse and an expansion, each left out if it would do nothing."""
    old = b.sizes(source)
    if old == sizes:
        return source
    if 0 in old or 0 in sizes:
        return b.empty(sizes, element_type(source.type))
    if not old or not sizes or all(size == 1 for size in sizes) or b.uniform(source):
        return b.full(sizes, b.element(source))
    merged, split = _groups(old, sizes)
    if len(merged) < len(old):
        source = b.value(tensor.CollapseShapeOp.of(source, merged))
    source = cast_to(b, source, source.type.replace(shape=collapsed_shape(static_part(mixed(sizes)), split)))
    if len(split) < len(sizes):
        source = b.value(tensor.ExpandShapeOp.of(source, split, mixed(sizes)))
    return b.sized(source, sizes)


def _groups(old: Sequence[Size], new: Sequence[Size]) -> tuple[list[list[int]], list[list[int]]]:
    """The finest runs of dimensions of each shape that are known to hold the same elements."""
    ends = [(0, 0)]
    for i in range(1, len(old)):
        start, j = ends[-1]
        match = next((stop for stop in range(j + 1, len(new)) if _same_count(old[start:i], new[j:stop])), None)
        if match:
            ends.append((i, match))
    ends.append((len(old), len(new)))
    merged, split = ([list(range(a[side], z[side])) for a, z in pairwise(ends)] for side in (0, 1))
    return merged, split


def _same_count(first: Sequence[Size], second: Sequence[Size]) -> bool:
    def factors(sizes: Sequence[Size]) -> tuple[int, list[Value]]:
        return prod(s for s in sizes if isinstance(s, int)), [s.value for s in sizes if isinstance(s, Scalar)]

    return factors(first) == factors(second)
