"""The ops that move, repeat or drop elements. Each becomes a view wherever it can."""

from collections.abc import Sequence

from mlopt.convert.stablehlo import shapes
from mlopt.convert.stablehlo.lowering import Lowering, lowering
from mlopt.convert.stablehlo.scalars import Scalar, Size, clamped
from mlopt.convert.stablehlo.shapes import Box
from mlopt.convert.stablehlo.tensors import Access, loops
from mlopt.dialects.stablehlo import ops
from mlopt.dialects.tensor.ops.composite import ConcatOp, concatenated_shape
from mlopt.ir import DYNAMIC, AffineConstant, AffineDim, Operation, Value, element_type

_MAX_LISTED = 8
"""A vector of integers this short is most likely a shape or an index, whose users want its elements one by one."""


def _result_sizes(op: Operation, b: Lowering, extents: Sequence[Value]) -> list[Size]:
    """Those of the result's type, and where that is dynamic, those that the op is given."""
    sizes = enumerate(op.results[0].shape)
    return [b.as_index(b.element(extents[0], [dim])) if size == DYNAMIC else size for dim, size in sizes]


@lowering
def iota(op: ops.IotaOp | ops.DynamicIotaOp, b: Lowering) -> Value:
    return b.iota(_result_sizes(op, b, op.operands), op.iota_dimension, op.result.type.element)


@lowering
def get_dimension_size(op: ops.GetDimensionSizeOp, b: Lowering) -> Value:
    return b.full((), b.as_integer(b.sizes(op.operand)[op.dimension], op.result.type.element))


@lowering
def broadcast(op: ops.BroadcastingOp, b: Lowering) -> Value:
    old, targets = b.sizes(op.operand), list(op.targets)
    sizes = [*op.broadcast_sizes, *old] if isinstance(op, ops.BroadcastOp) else _result_sizes(op, b, op.operands[1:])
    repeats = [_repeats(op, dim, size, sizes[targets[dim]]) for dim, size in enumerate(old)]
    if None in repeats:

        def element() -> Scalar:
            at = [
                b.index(size).equals(1).choose(0, b.position(target)) for size, target in zip(old, targets, strict=True)
            ]
            return b.element(op.operand, at)

        return b.tabulate(sizes, op.result.type.element, [], element)
    at = [
        AffineConstant(0) if is_repeated else AffineDim(dim) for dim, is_repeated in zip(targets, repeats, strict=True)
    ]
    varying = [expr.position for expr in at if isinstance(expr, AffineDim) and sizes[expr.position] != 1]
    only_adds_ones = varying == [dim for dim, size in enumerate(sizes) if size != 1]
    return b.rearranged(sizes, Access(op.operand, at), shapes.reshape(b, op.operand, sizes) if only_adds_ones else None)


def _repeats(op: ops.BroadcastingOp, dim: int, size: Size, target: Size) -> bool | None:
    """Whether a dimension has one element that the result repeats, or None if that depends on the run."""
    if isinstance(size, int) or size is target or target == 1:
        return size == 1 and target != 1
    if isinstance(op, ops.DynamicBroadcastInDimOp) and dim in (op.known_nonexpanding_dimensions or ()):
        return False
    return None


@lowering
def reshape(op: ops.ReshapeOp | ops.DynamicReshapeOp, b: Lowering) -> Value:
    return shapes.reshape(b, op.operand, _result_sizes(op, b, op.operands[1:]))


@lowering
def transpose(op: ops.TransposeOp, b: Lowering) -> Value:
    old, order = b.sizes(op.operand), list(op.permutation)
    sizes, moved = [old[dim] for dim in order], [dim for dim in order if old[dim] != 1]
    same = shapes.reshape(b, op.operand, sizes) if moved == sorted(moved) else None
    return b.rearranged(sizes, Access(op.operand, loops(*map(order.index, range(len(order))))), same)


def reversed_along(b: Lowering, value: Value, dims: Sequence[int]) -> Value:
    """It reads by `tensor.extract`, since a map that runs backwards cannot be tiled."""
    sizes = b.sizes(value)
    if b.uniform(value) or all(sizes[dim] == 1 for dim in dims):
        return value

    def element() -> Scalar:
        return b.element(
            value, [size - 1 - b.position(d) if d in dims else b.position(d) for d, size in enumerate(sizes)]
        )

    return b.tabulate(sizes, element_type(value.type), [], element)


@lowering
def reverse(op: ops.ReverseOp, b: Lowering) -> Value:
    return reversed_along(b, op.operand, op.dimensions)


@lowering
def concatenate(op: ops.ConcatenateOp, b: Lowering) -> Value:
    axis, inputs = op.dimension, [value for value in op.inputs if value.shape[op.dimension] != 0]
    if len(inputs) < 2:
        return (inputs or op.inputs)[0]
    type = op.result.type.replace(shape=concatenated_shape([value.shape for value in inputs], axis))
    if type.rank == 1 and 0 < type.shape[0] <= _MAX_LISTED and ops.category_of(type) in ("signed", "unsigned"):
        return b.listed([b.element(value, [at]) for value in inputs for at in range(value.shape[0])], type.shape)
    sizes = b.sizes(inputs[0])
    for value in inputs[1:]:
        sizes[axis] += b.sizes(value)[axis]
    if 0 in sizes:
        return b.empty(sizes, type.element)
    return b.sized(b.value(ConcatOp(dim=axis, inputs=inputs, result=type)), sizes)


@lowering
def slice_(op: ops.SliceOp, b: Lowering) -> Value:
    return Box(op.start_indices, [len(range(*bounds)) for bounds in op.ranges], op.strides).read(b, op.operand)


@lowering
def real_dynamic_slice(op: ops.RealDynamicSliceOp, b: Lowering) -> Value:
    starts, limits, strides = map(b.indices_in, op.operands[1:])
    op.require(all(isinstance(stride, Scalar) or stride > 0 for stride in strides), "expects positive strides")
    ranges = zip(op.result.shape, starts, limits, strides, strict=True)
    sizes = [(limit - start + (step - 1)) // step if size == DYNAMIC else size for size, start, limit, step in ranges]
    return Box(starts, sizes, strides).read(b, op.operand)


def _clamped_box(b: Lowering, operand: Value, starts: Sequence[Value], sizes: Sequence[Size]) -> Box:
    parts = zip(starts, sizes, b.sizes(operand), strict=True)
    return Box([clamped(b.as_index(b.element(start)), bound - size) for start, size, bound in parts], sizes)


@lowering
def dynamic_slice(op: ops.DynamicSliceOp, b: Lowering) -> Value:
    return _clamped_box(b, op.operand, op.start_indices, op.slice_sizes).read(b, op.operand)


@lowering
def dynamic_update_slice(op: ops.DynamicUpdateSliceOp, b: Lowering) -> Value:
    return _clamped_box(b, op.operand, op.start_indices, b.sizes(op.update)).write(b, op.update, op.operand)


@lowering
def pad(op: ops.PadOp | ops.DynamicPadOp, b: Lowering) -> Value:
    amounts = op.edge_padding_low, op.edge_padding_high, op.interior_padding
    low, high, gaps = (b.indices_in(amount) if isinstance(amount, Value) else amount for amount in amounts)
    return shapes.pad(b, op.operand, b.element(op.padding_value), list(zip(low, high, strict=True)), gaps)
