"""The cuts of ops that only move elements: pads, concatenations, insertions and views."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod

from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.linalg.ops import FillOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.tensor.padding import is_uniform, pad_like, padding_before
from mlopt.fitting.tiling.cuts import AnyCut, Cut, Link, Tile, concatenated, empty_like, resized, sliced, with_shape
from mlopt.ir import (
    Value,
)
from mlopt.rewrite import Rewriter


class _PadCut(Cut[tensor.PadOp]):
    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        (dim,), (source,), shape = self.dims, tile.operands, self.shape(tile.size)
        if source is None:
            empty = empty_like(rewriter, self.op.result, shape)
            return [rewriter.value(FillOp.of(padding_before(rewriter, self.op), empty))]
        if source.shape == shape:
            return [source]
        low = resized(self.op.static_low, dim, tile.leads[0])
        high = resized(self.op.static_high, dim, tile.size - tile.leads[0] - source.shape[dim])
        return [pad_like(rewriter, self.op, source, low, high, shape)]


def cut_pad(op: tensor.PadOp, result: int, dim: int) -> AnyCut | None:
    if op.low or op.high or not is_uniform(op) or min(*op.static_low, *op.static_high) < 0:
        return None
    return _PadCut(op, op.result.shape[dim], [_shifted(dim, op.static_low[dim])], [dim])


def _shifted(dim: int, offset: int, group: int = 1) -> Link:
    return Link(dim, group=group, before=-offset, beyond=-offset)


class _ConcatCut(Cut[tensor.ConcatOp]):
    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        return [concatenated(rewriter, tile.present, self.op.dim)]


def cut_concat(op: tensor.ConcatOp, result: int, dim: int) -> AnyCut | None:
    offsets = accumulate((part.shape[dim] * (dim == op.dim) for part in op.inputs[:-1]), initial=0)
    return _ConcatCut(op, op.result.shape[dim], [_shifted(dim, offset) for offset in offsets], [dim])


class _InsertionCut(Cut[tensor.InsertSliceOp]):
    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        (dim,), (source, dest), op = self.dims, tile.operands, self.op
        assert dest
        if source is None:
            return [dest]
        assert self.links[0]
        offsets = resized(op.static_offsets, dim, tile.leads[0])
        sizes = resized(op.static_sizes, dim, source.shape[self.links[0].dim])
        return [rewriter.value(tensor.InsertSliceOp.of(source, dest, offsets, sizes, op.static_strides))]


def cut_insertion(op: tensor.InsertSliceOp, result: int, dim: int) -> AnyCut | None:
    if len(op.operand_uses) > 2 or dim in op.dropped_dims or op.static_strides[dim] < 1:
        return None
    along = without_dims(range(op.dest.rank), op.dropped_dims).index(dim)
    links = [_shifted(along, op.static_offsets[dim], op.static_strides[dim]), Link(dim)]
    return _InsertionCut(op, op.result.shape[dim], links, [dim])


# Views


class _SliceCut(Cut[tensor.ExtractSliceOp]):
    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        (link,), (source,), op = self.links, tile.present, self.op
        assert link
        offsets, sizes = resized(op.static_offsets, link.dim, 0), resized(op.static_sizes, link.dim, tile.size)
        type = with_shape(source, self.shape(tile.size))
        if type is source.type:
            return [source]
        return [rewriter.value(tensor.ExtractSliceOp.of(source, offsets, sizes, op.static_strides, type))]


def cut_slice(op: tensor.ExtractSliceOp, result: int, dim: int) -> AnyCut | None:
    along = without_dims(range(op.source.rank), op.dropped_dims)[dim]
    offset, stride = op.static_offsets[along], op.static_strides[along]
    if len(op.operand_uses) > 1 or min(op.static_strides) < 1:
        return None
    link = Link(along, stride, before=offset, beyond=offset + 1 - stride)
    return _SliceCut(op, op.result.shape[dim], [link], [dim])


class _ExpansionCut(Cut[tensor.ExpandShapeOp]):
    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        return [rewriter.value(tensor.ExpandShapeOp.of(tile.present[0], self.op.reassociation, self.shape(tile.size)))]


def cut_expansion(op: tensor.ExpandShapeOp, result: int, dim: int) -> AnyCut | None:
    """Only along the outermost dimension of a group is a tile an interval of the source."""
    shape = op.result.shape
    for along, group in enumerate(op.reassociation):
        if dim in group and prod(shape[group[0] : dim]) == 1 and not op.output_shape:
            return _ExpansionCut(op, shape[dim], [Link(along, prod(shape[dim + 1 : group[-1] + 1]))], [dim])
    return None


class _CollapseCut(Cut[tensor.CollapseShapeOp]):
    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        (link,), rows = self.links, rewriter.value(tensor.CollapseShapeOp.of(tile.present[0], self.op.reassociation))
        assert link
        return [sliced(rewriter, rows, self.dims[0], link.group - 1 - tile.leads[0], tile.size)]


def cut_collapse(op: tensor.CollapseShapeOp, result: int, dim: int) -> AnyCut | None:
    """A tile comes from the whole rows that it touches, along the outermost dimension that is not of size one."""
    shape, group = op.src.shape, op.reassociation[dim]
    along = next((each for each in group if shape[each] > 1), group[-1])
    row = prod(shape[along + 1 : group[-1] + 1])
    return _CollapseCut(op, op.result.shape[dim], [Link(along, group=row, before=1 - row)], [dim])
