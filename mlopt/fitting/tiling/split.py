"""Computes each slice of a tensor on its own, if only disjoint slices of it are ever read.

The slices are the tiles that the program itself asks for: the queries, keys and values of one projection, or the
steps of an unrolled sequence. No element is computed twice, and each slice can be computed just before its reader.
"""

from itertools import pairwise
from typing import NamedTuple

from mlopt.dialects.tensor.ops import ExtractSliceOp
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.graph import erase_unused, graphs_of, is_view
from mlopt.fitting.record import Tensor
from mlopt.fitting.tiling.cuts import AnyCut, Tile, is_plain, part_of
from mlopt.fitting.tiling.routes import cut_along
from mlopt.interfaces import is_effect_free
from mlopt.ir import Operation, Value
from mlopt.rewrite import Rewriter
from mlopt.transforms.linalg.rank_reduction import drop_dims

_WORTH_SPLITTING = 16
"""A tensor is split if it holds at least one in so many of the bytes at the peak."""


class _Slice(NamedTuple):
    op: ExtractSliceOp
    dim: int
    interval: range


def split_by_slices(function: Operation) -> list[Tensor]:
    """Returns the tensors that no longer exist whole. Readers come first, so a split may lead to that of an input."""
    split = []
    for graph in graphs_of(function):
        peak = Estimate(graph).peak
        for op in reversed(list(graph.block)):
            size = graph.bytes_of(op.results[0]) if len(op.results) == 1 and op.block else 0
            if size * _WORTH_SPLITTING >= peak > 0 and _split(op) and not is_view(op):
                split.append(Tensor(op.loc, size))
    return split[::-1]


def may_split(estimate: Estimate) -> bool:
    """Whether a tensor of the block is read only by slices, of itself or of its views, and some are disjoint."""
    ops = [op for op in estimate.graph.block if len(op.results) == 1]
    only_sliced = set[Operation]()
    for op in reversed(ops):
        if op.is_used and all(_as_slice(user) or (is_view(user) and user in only_sliced) for user in op.users):
            only_sliced.add(op)
    sources = (estimate.graph.source_of(op.results[0]).op for op in only_sliced if _disjoint_slices(op.results[0]))
    return not only_sliced.isdisjoint(sources)


def _split(op: Operation) -> bool:
    (result,) = op.results
    slices = _disjoint_slices(result)
    if not slices or not is_effect_free(op) or (cut := cut_along(result, slices[0].dim)) is None:
        return False
    rewriter, operands = Rewriter().move_before(op), op.operands
    for each in slices:
        tile = _tile(cut, each.interval, rewriter)
        rewriter.replace(each.op, drop_dims(rewriter, tile, each.op.dropped_dims, use_slices=False))
    op.erase()
    erase_unused(operands)
    return True


def _disjoint_slices(value: Value) -> list[_Slice]:
    """All users of `value`, if they are such slices along one dimension."""
    slices = [found for user in value.users if (found := _as_slice(user))]
    slices.sort(key=lambda each: each.interval.start)
    are_apart = all(a.dim == b.dim and a.interval.stop <= b.interval.start for a, b in pairwise(slices))
    return slices if are_apart and len(slices) == len(value.use_set) else []


def _as_slice(op: Operation) -> _Slice | None:
    if not isinstance(op, ExtractSliceOp) or len(op.operand_uses) > 1 or not is_plain(op) or not op.has_unit_strides:
        return None
    dims = [dim for dim, size in enumerate(op.static_sizes) if size != op.source.shape[dim]]
    if len(dims) != 1:
        return None
    start = op.static_offsets[dims[0]]
    return _Slice(op, dims[0], range(start, start + op.static_sizes[dims[0]]))


def _tile(cut: AnyCut, interval: range, rewriter: Rewriter) -> Value:
    operands: list[Value | None] = list(cut.op.operands)
    leads = [0] * len(operands)
    for index, (value, link) in enumerate(zip(cut.op.operands, cut.links, strict=True)):
        if link:
            needed = link.needs(interval, value)
            operands[index] = part_of(rewriter, value, link.dim, needed.start, len(needed)) if needed else None
            leads[index] = link.lead(interval.start, needed.start)
    return cut.build(rewriter, Tile(len(interval), operands, leads, lambda: interval.start))[0]
