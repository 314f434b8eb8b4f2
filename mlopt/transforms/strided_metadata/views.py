"""The metadata of a view, computed from that of its source."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from operator import mul
from typing import NamedTuple

from mlopt.dialects.affine.compose import composed_apply
from mlopt.dialects.arith.ops import CmpIOp, SelectOp, index_value
from mlopt.dialects.common.mixed import as_declared
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.memref.layouts import strided_layout
from mlopt.dialects.memref.ops import CollapseShapeOp, ExpandShapeOp, ExtractStridedMetadataOp, SubViewOp
from mlopt.interfaces import Mixed
from mlopt.ir import DYNAMIC, AffineConstant, AffineExpr, AffineMap, AffineSymbol, Builder, MemRefType, Value

View = SubViewOp | ExpandShapeOp | CollapseShapeOp
S0, S1 = AffineSymbol(0), AffineSymbol(1)


class Metadata(NamedTuple):
    base: Value
    offset: Mixed
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    def as_declared(self, type: MemRefType) -> "Metadata":
        """With the numbers that `type` gives."""
        layout = strided_layout(type)
        (offset,) = as_declared([self.offset], [layout.offset])
        sizes, strides = as_declared(self.sizes, type.shape), as_declared(self.strides, layout.strides)
        return Metadata(self.base, offset, sizes, strides)


def view_metadata(op: View, builder: Builder) -> Metadata:
    query = builder.add(ExtractStridedMetadataOp.of(op.view_source))
    source = Metadata(query.base_buffer, query.offset, query.sizes, query.strides).as_declared(query.source.type)
    if isinstance(op, SubViewOp):
        metadata = _of_subview(op, source, builder)
    elif isinstance(op, ExpandShapeOp):
        metadata = _of_expansion(op, source, builder)
    else:
        metadata = _of_collapse(op, source, builder)
    return metadata.as_declared(op.result.type)


def product(builder: Builder, factors: Sequence[Mixed]) -> Mixed:
    one: AffineExpr = AffineConstant(1)
    return _apply(builder, reduce(mul, map(AffineSymbol, range(len(factors))), one), *factors)


def _apply(builder: Builder, expr: AffineExpr, *symbols: Mixed) -> Mixed:
    return composed_apply(builder, AffineMap(0, len(symbols), (expr,)), symbols)


def _of_subview(op: SubViewOp, source: Metadata, builder: Builder) -> Metadata:
    strides = [product(builder, pair) for pair in zip(op.mixed_strides, source.strides, strict=True)]
    steps = [item for pair in zip(op.mixed_offsets, source.strides, strict=True) for item in pair]
    total = sum((AffineSymbol(n) * AffineSymbol(n + 1) for n in range(1, len(steps), 2)), S0)
    offset, dropped = _apply(builder, total, source.offset, *steps), op.dropped_dims
    return Metadata(source.base, offset, without_dims(op.mixed_sizes, dropped), without_dims(strides, dropped))


def _of_expansion(op: ExpandShapeOp, source: Metadata, builder: Builder) -> Metadata:
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    given, declared = op.mixed_output_shape, op.result.type.shape
    for group, size, stride in zip(op.reassociation, source.sizes, source.strides, strict=True):
        shape = [declared[dim] for dim in group]
        if shape.count(DYNAMIC) > 1 or 0 in shape:
            sizes += [given[dim] for dim in group]
            strides += [product(builder, [*given[dim + 1 : group[-1] + 1], stride]) for dim in group]
            continue
        # As in mlir-opt, a sole dynamic size is what the static ones leave of the source's.
        static = _static_product(shape)
        sizes += [_apply(builder, S0 // static, size) if n == DYNAMIC else n for n in shape]
        for inner in (shape[position + 1 :] for position in range(len(shape))):
            if DYNAMIC in inner:
                strides.append(_apply(builder, S0 * _static_product(inner) // static * S1, size, stride))
            else:
                strides.append(_apply(builder, S0 * prod(inner), stride))
    ones = [1] * len(declared)
    return source._replace(sizes=sizes or ones, strides=strides or ones)


def _static_product(shape: Sequence[int]) -> int:
    return prod(size for size in shape if size != DYNAMIC)


def _of_collapse(op: CollapseShapeOp, source: Metadata, builder: Builder) -> Metadata:
    sizes, strides = [], []
    for group in op.reassociation:
        sizes.append(product(builder, [source.sizes[dim] for dim in group]))
        strides.append(_collapsed_stride(op.src.type, source, group, builder))
    return source._replace(sizes=sizes, strides=strides)


def _collapsed_stride(type: MemRefType, source: Metadata, group: Sequence[int], builder: Builder) -> Mixed:
    """That of the innermost dimension whose size is not 1. The stride of any other may be anything."""
    dims = [dim for dim in group if type.shape[dim] != 1]
    if not dims:
        return next((stride for dim in group if isinstance(stride := source.strides[dim], Value)), 1)
    if type.has_identity_layout:
        return source.strides[dims[-1]]
    surely_counts = max((index for index, dim in enumerate(dims) if type.shape[dim] != DYNAMIC), default=0)
    outer, *inner = dims[surely_counts:]
    stride = source.strides[outer]
    for dim in inner:
        size, one = index_value(builder, source.sizes[dim]), index_value(builder, 1)
        is_unit = builder.value(CmpIOp(predicate="eq", lhs=size, rhs=one))
        skipped, own = index_value(builder, stride), index_value(builder, source.strides[dim])
        stride = builder.value(SelectOp(condition=is_unit, true_value=skipped, false_value=own))
    return stride
