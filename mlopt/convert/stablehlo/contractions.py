"""Sums of products: a fill with zeros, and one `linalg.generic` that adds to it."""

from collections.abc import Sequence
from math import tau

from mlopt.convert.stablehlo.conversions import convert, working_type
from mlopt.convert.stablehlo.lowering import Lowering, lowering
from mlopt.convert.stablehlo.movement import reversed_along
from mlopt.convert.stablehlo.scalars import Scalar, Size
from mlopt.convert.stablehlo.shapes import pad, reshape
from mlopt.convert.stablehlo.tensors import Access, Index, identity, loops
from mlopt.convert.stablehlo.windows import window_counts, window_index
from mlopt.dialects.stablehlo import ops
from mlopt.ir import F64, AffineDim, AffineExpr, ComplexType, Type, Value
from mlopt.ir.elements import scalar_type


def _sum_of_products(b: Lowering, count: int, factors: Sequence[Access], sizes: Sequence[Size], element: Type) -> Value:
    """The result's dimensions are the first of the `count` loops."""
    type = working_type(element)
    zeros = Access(b.full(sizes, b.constant(0, type)), identity(len(sizes)))
    (sums,) = b.generic(count, factors, [zeros], lambda x, y, total: [total + convert(x, type) * convert(y, type)])
    return b.converted(sums, element)


def _by_dim(dims: Sequence[int], exprs: Index) -> list[AffineExpr]:
    return [exprs[dims.index(dim)] for dim in range(len(dims))]


@lowering
def dot(op: ops.DottingOp, b: Lowering) -> Value:
    dims, (rows, columns), rank = op.dims, op.free_dims, op.result.rank
    batch, count = len(dims.lhs_batching_dimensions), rank + len(dims.lhs_contracting_dimensions)
    every, middle = identity(count), batch + len(rows)
    lhs = _by_dim(
        [*dims.lhs_batching_dimensions, *rows, *dims.lhs_contracting_dimensions], every[:middle] + every[rank:]
    )
    rhs = _by_dim(
        [*dims.rhs_batching_dimensions, *columns, *dims.rhs_contracting_dimensions], every[:batch] + every[middle:]
    )
    sizes = [b.sizes(op.lhs)[dim] for dim in (*dims.lhs_batching_dimensions, *rows)] + [
        b.sizes(op.rhs)[dim] for dim in columns
    ]
    return _sum_of_products(b, count, [Access(op.lhs, lhs), Access(op.rhs, rhs)], sizes, op.result.type.element)


@lowering
def convolution(op: ops.ConvolutionOp | ops.DynamicConvOp, b: Lowering) -> Value:
    """Loops over the result, the window and the input feature. Groups add a loop before the output feature."""
    dims, groups = op.dimension_numbers, op.feature_group_count * op.batch_group_count
    lhs, kernel = _padded_input(op, b), reversed_along(b, op.rhs, op.reversed_dims)
    batch, _, *extents = (b.sizes(lhs)[dim] for dim in dims.input.order)
    outputs, _, *window = (b.sizes(kernel)[dim] for dim in dims.kernel.order)
    by_role = [batch // op.batch_group_count, outputs, *window_counts(extents, window, op.sliding)]
    sizes = [by_role[dims.output.order.index(dim)] for dim in range(len(by_role))]

    is_grouped, group_loop = groups > 1, dims.output.feature
    batch_loop, output_loop, *positions = (dim + (is_grouped and dim >= group_loop) for dim in dims.output.order)
    *offsets, input_loop = range(len(sizes) + is_grouped, len(sizes) + is_grouped + len(window) + 1)
    lhs_at = _by_dim(dims.input.order, loops(batch_loop, input_loop) + window_index(positions, offsets, op.sliding))
    factors = [
        Access(lhs, lhs_at),
        Access(kernel, _by_dim(dims.kernel.order, loops(output_loop, input_loop, *offsets))),
    ]
    if is_grouped:
        split_dims = dims.input.feature if op.feature_group_count > 1 else dims.input.batch, dims.kernel.batch
        factors = [
            _grouped(b, factor, dim, groups, group_loop) for factor, dim in zip(factors, split_dims, strict=True)
        ]
    grouped_sizes = _split(sizes, group_loop, groups) if is_grouped else sizes
    return reshape(b, _sum_of_products(b, input_loop + 1, factors, grouped_sizes, op.result.type.element), sizes)


def _padded_input(op: ops.ConvolutionOp | ops.DynamicConvOp, b: Lowering) -> Value:
    rank = op.lhs.rank
    margins: list[Sequence[Size]] = [(0, 0)] * rank
    gaps = [0] * rank
    for number, dim in enumerate(op.dimension_numbers.input.spatial):
        gaps[dim] = op.sliding.base_dilations[number] - 1
        if isinstance(op, ops.ConvolutionOp):
            margins[dim] = op.margins[number]
        else:
            margins[dim] = [b.as_index(b.element(op.padding, [number, side])) for side in (0, 1)]
    return pad(b, op.lhs, b.constant(0, op.lhs.type.element), margins, gaps)


def _split(sizes: Sequence[Size], dim: int, groups: int) -> list[Size]:
    return [*sizes[:dim], groups, sizes[dim] // groups, *sizes[dim + 1 :]]


def _grouped(b: Lowering, factor: Access, dim: int, groups: int, loop: int) -> Access:
    expanded = reshape(b, factor.tensor, _split(b.sizes(factor.tensor), dim, groups))
    return Access(expanded, [*factor.at[:dim], AffineDim(loop), *factor.at[dim:]])


@lowering
def fft(op: ops.FftOp, b: Lowering) -> Value:
    """One dimension after the other. The real signal's last dimension comes first, or for the inverse, last."""
    value: Value = op.operand
    type, is_inverse = op.result.type, op.fft_type.startswith("I")
    steps = list(enumerate(op.fft_length, type.rank - len(op.fft_length)))
    for axis, length in steps if is_inverse else reversed(steps):
        is_real = op.fft_type == "IRFFT" and axis == type.rank - 1
        element = type.element if is_real else ComplexType(scalar_type(type.element))
        count = length // 2 + 1 if op.fft_type == "RFFT" and axis == type.rank - 1 and length else length
        value = _transformed(b, value, axis, length, count, element, is_inverse)
    return value


def _transformed(
    b: Lowering, value: Value, axis: int, length: int, count: int, element: Type, is_inverse: bool
) -> Value:
    """`count` outputs of the plain sum that defines the transform, which takes `length` steps for each."""
    sizes, rank, spectral = b.sizes(value), value.rank, ComplexType(scalar_type(element))
    sizes[axis] = count

    def add_term(x: Scalar, total: Scalar) -> list[Scalar]:
        source = b.position(rank)
        angle = convert(source * b.position(axis) % length, F64) * ((tau if is_inverse else -tau) / length)
        weight = b.constant(1 / length if is_inverse else 1, F64)
        if element is not spectral:  # An element of the half that is stored also stands for its mirror image.
            weight = (source.equals(0) | (source * 2).equals(length)).choose(weight, 2 / length)
        twiddle = (weight * angle.function("cos")).with_imag(weight * angle.function("sin"))
        return [total + convert(convert(x, spectral) * convert(twiddle, spectral), element)]

    signal = Access(value, loops(*(rank if dim == axis else dim for dim in range(rank))))
    return b.generic(rank + 1, [signal], [Access(b.full(sizes, b.constant(0, element)), identity(rank))], add_term)[0]
