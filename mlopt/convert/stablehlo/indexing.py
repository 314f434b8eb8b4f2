"""A gather is one `linalg.generic` that extracts. A scatter is a loop over its slices, which updates them in place."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import TypeVar

from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.reductions import accumulate_into
from mlopt.convert.stablehlo.scalars import Scalar, Size, clamped
from mlopt.convert.stablehlo.shapes import Box, reshape
from mlopt.convert.stablehlo.tensors import Access, identity, loops
from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.ops import Addressing, other_dims
from mlopt.ir import I1, AffineConstant, Value, element_type

T = TypeVar("T")


def _with_component(dims: Addressing, indices: Value, position: Sequence[T], component: T) -> list[T]:
    """The place in the indices of one component of the start of the slice at `position`."""
    split = dims.index_vector_dim
    return [*position[:split], component, *position[split:]] if split < indices.rank else list(position)


def _components(b: Lowering, dims: Addressing, indices: Value, position: Sequence[Size]) -> list[Scalar]:
    places = (_with_component(dims, indices, position, number) for number in range(len(dims.indexed_dims)))
    return [b.element(indices, place) for place in places]


def _start(b: Lowering, dims: Addressing, position: Sequence[Size], components: Sequence[Scalar]) -> dict[int, Size]:
    """Where the slice at `position` starts, in each dimension of the operand in which that need not be zero."""
    start = dict(zip(dims.indexed_dims, map(b.as_index, components), strict=True))
    for dim, index_dim in zip(dims.operand_batching_dims, dims.index_batching_dims, strict=True):
        start[dim] = position[index_dim - (index_dim > dims.index_vector_dim)]
    return start


@lowering
def gather(op: ops.GatherOp | ops.DynamicGatherOp, b: Lowering) -> Value:
    dims, operand, indices, bounds = op.addressing, op.operand, op.start_indices, b.sizes(op.operand)
    given = b.indices_in(op.slice_sizes) if isinstance(op, ops.DynamicGatherOp) else op.slice_sizes
    kept = dims.kept_dims(len(bounds))
    extents = [size if dim in kept else 1 for dim, size in enumerate(given)]
    counts = [b.sizes(indices)[dim] for dim in dims.position_dims(indices.rank)]
    position_loops = other_dims(op.result.rank, dims.window_dims)
    by_loop = dict(zip([*position_loops, *dims.window_dims], [*counts, *(extents[dim] for dim in kept)], strict=True))
    sizes = [by_loop[loop] for loop in range(len(by_loop))]

    def corner(position: Sequence[Size], components: Sequence[Scalar]) -> list[Size]:
        start = _start(b, dims, position, components)
        start |= {dim: clamped(start[dim], bounds[dim] - extents[dim]) for dim in dims.indexed_dims}
        return [start.get(dim, 0) for dim in range(len(bounds))]

    def element(*components: Scalar) -> Scalar:
        at = corner([b.position(loop) for loop in position_loops], components)
        for dim, loop in zip(kept, dims.window_dims, strict=True):
            at[dim] += b.position(loop)
        return b.element(operand, at)

    if all(count == 1 for count in counts):
        only = [0] * len(counts)
        return reshape(
            b, Box(corner(only, _components(b, dims, indices, only)), extents, kept=kept).read(b, operand), sizes
        )
    numbers = map(AffineConstant, range(len(dims.indexed_dims)))
    inputs = [Access(indices, _with_component(dims, indices, loops(*position_loops), number)) for number in numbers]
    return b.tabulate(sizes, operand.type.element, inputs, element)


@lowering
def scatter(op: ops.ScatterOp, b: Lowering) -> Values:
    dims, bounds, update_sizes = op.addressing, b.sizes(op.inputs[0]), b.sizes(op.updates[0])
    kept, position_dims = dims.kept_dims(len(bounds)), other_dims(len(update_sizes), dims.window_dims)
    window = {dim: update_sizes[window_dim] for dim, window_dim in zip(kept, dims.window_dims, strict=True)}
    extents = [window.get(dim, 1) for dim in range(len(bounds))]
    update_extents = [1 if dim in position_dims else size for dim, size in enumerate(update_sizes)]

    def update_slice(position: list[Size], results: Values) -> Values:
        start = _start(b, dims, position, _components(b, dims, op.indices, position))
        offsets = dict(zip(position_dims, position, strict=True))
        source = Box([offsets.get(dim, 0) for dim in range(len(update_sizes))], update_extents, kept=dims.window_dims)
        target = Box([start.get(dim, 0) for dim in range(len(bounds))], extents, kept=kept)

        def updated() -> Values:
            parts = _combined(
                b, op, [target.read(b, old) for old in results], [source.read(b, new) for new in op.updates]
            )
            return [target.write(b, part, result) for part, result in zip(parts, results, strict=True)]

        ranges = [(b.index(start[dim]), bounds[dim] - extents[dim]) for dim in dims.indexed_dims]
        tests = [(first >= 0) & (first <= last) for first, last in ranges]
        return b.branch(reduce(and_, tests, b.constant(1, I1)), updated, lambda: results)

    inputs = [
        b.converted(value, element_type(result.type)) for value, result in zip(op.inputs, op.results, strict=True)
    ]
    if 0 in bounds or 0 in update_sizes:
        return inputs
    return b.nest([update_sizes[dim] for dim in position_dims], inputs, update_slice)


def _combined(b: Lowering, op: ops.ScatterOp, olds: Values, news: Values) -> Values:
    """The new contents of one slice of each result."""
    body, rank = op.body.entry, olds[0].rank
    if body.terminator.operands == body.args[len(olds) :]:
        return [b.converted(new, element_type(old.type)) for new, old in zip(news, olds, strict=True)]
    return accumulate_into(b, body, rank, [Access(new, identity(rank)) for new in news], olds, identity(rank))
