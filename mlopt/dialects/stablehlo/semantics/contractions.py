"""Sums of products. Floats are summed in double precision, and rounded once."""

from typing import Any

import numpy as np

from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.ops import category_of
from mlopt.dialects.stablehlo.semantics.arrays import Windows, checked_shape, converted, padded, read, widened
from mlopt.interp import Array, Data, Fault, Machine, numbers_of, require_same_shape, semantics
from mlopt.ir import F64


def _factors(op: ops.DottingOp | ops.ConvolvingOp, run: Machine) -> list[Array]:
    type = F64 if category_of(op.result.type) == "float" else op.result.type
    for value in op.lhs, op.rhs:
        checked_shape(run.shape(value))
    return [widened(converted(read(run, value), value.type, type), type) for value in (op.lhs, op.rhs)]


def _matrices(array: Array, *groups: Any) -> Array:
    """One axis for each group of dimensions."""
    sizes = [int(np.prod([array.shape[dim] for dim in group])) for group in groups]
    return array.transpose([dim for group in groups for dim in group]).reshape(sizes)


@semantics
def dot(op: ops.DottingOp, run: Machine) -> Data:
    (lhs, rhs), dims, (rows, columns) = _factors(op, run), op.dims, op.free_dims
    left = [lhs.shape[dim] for dim in dims.lhs_batching_dimensions + dims.lhs_contracting_dimensions]
    right = [rhs.shape[dim] for dim in dims.rhs_batching_dimensions + dims.rhs_contracting_dimensions]
    require_same_shape("the paired dimensions", tuple(left), tuple(right))
    shape = [*(lhs.shape[dim] for dim in (*dims.lhs_batching_dimensions, *rows)), *(rhs.shape[dim] for dim in columns)]
    checked_shape(shape)
    lhs = _matrices(lhs, dims.lhs_batching_dimensions, rows, dims.lhs_contracting_dimensions)
    rhs = _matrices(rhs, dims.rhs_batching_dimensions, dims.rhs_contracting_dimensions, columns)
    return Data(numbers_of(op.result.type).wrap((lhs @ rhs).reshape(shape)))


@semantics
def convolution(op: ops.ConvolutionOp | ops.DynamicConvOp, run: Machine) -> Data:
    """Works on a lhs of (batch, feature, space) and a kernel of (output feature, input feature, space)."""
    (lhs, kernel), dims = _factors(op, run), op.dimension_numbers
    margins = op.margins if isinstance(op, ops.ConvolutionOp) else read(run, op.padding).tolist()
    gaps = [dilation - 1 for dilation in op.sliding.base_dilations]
    lhs = padded(lhs.transpose(dims.input.order), np.asarray(0), [(0, 0), (0, 0), *margins], [0, 0, *gaps])
    kernel = np.flip(kernel, tuple(op.reversed_dims)).transpose(dims.kernel.order)
    groups, split_axis = op.feature_group_count * op.batch_group_count, int(op.feature_group_count > 1)
    if lhs.shape[split_axis] % groups or kernel.shape[0] % groups:
        raise Fault(f"cannot split the operands into {groups} groups")
    windows, outputs = Windows(lhs.shape[2:], kernel.shape[2:], op.sliding), []
    for part, weights in zip(np.split(lhs, groups, split_axis), np.split(kernel, groups), strict=True):
        require_same_shape("the input features", part.shape[1:2], weights.shape[1:2])
        total = np.zeros(checked_shape((len(part), *windows.counts, len(weights))), part.dtype)
        for offset in np.ndindex(weights.shape[2:]) if total.size else ():
            total += np.moveaxis(windows.at(part, offset), 1, -1) @ weights[(..., *offset)].T
        outputs.append(np.moveaxis(total, -1, 1))
    return Data(numbers_of(op.result.type).wrap(np.concatenate(outputs, 1).transpose(np.argsort(dims.output.order))))


_TRANSFORMS: dict[str, Any] = {"FFT": np.fft.fftn, "IFFT": np.fft.ifftn, "RFFT": np.fft.rfftn, "IRFFT": np.fft.irfftn}


@semantics
def fft(op: ops.FftOp, run: Machine) -> Data:
    array, lengths = widened(read(run, op.operand), op.operand.type), op.fft_length
    if not all(lengths):
        return Data(
            numbers_of(op.result.type).wrap(np.zeros(array.shape[: -len(lengths)] + op.result.shape[-len(lengths) :]))
        )
    return Data(numbers_of(op.result.type).wrap(_TRANSFORMS[op.fft_type](array, lengths, range(-len(lengths), 0))))
