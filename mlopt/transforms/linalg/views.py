"""Moves `tensor.expand_shape` up and `tensor.collapse_shape` down, past pads and past each other."""

from collections.abc import Sequence
from typing import TypeVar

from mlopt.analysis.availability import late_definitions
from mlopt.analysis.dominance import Dominance
from mlopt.dialects.common.reshapes import Groups, collapsed_shape
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.tensor.ops import CollapseShapeOp, ExpandShapeOp, PadOp
from mlopt.dialects.tensor.padding import is_uniform, margins, pad_like
from mlopt.interfaces import Mixed, is_pure
from mlopt.ir import DYNAMIC, InsertPoint, Operation, Value
from mlopt.rewrite import Rewriter

T = TypeVar("T")


def hoist_output_shape(rewriter: Rewriter, expand: ExpandShapeOp, op: Operation) -> bool:
    """Compute the sizes of `expand` in front of `op`. Changes nothing, and returns False, if that cannot be done."""
    if not expand.output_shape:
        return expand.result.type.has_static_shape
    # Sizes that are only used under some condition may not fit where that does not hold.
    if expand.block is not op.block or tuple(expand.static_output_shape) != expand.result.type.shape:
        return False
    late = late_definitions(expand.output_shape, op, Dominance(), is_pure)
    for definition in late or ():
        rewriter.move(definition, InsertPoint.before(op))
    return late is not None


def pad_before_collapse(pad: PadOp, rewriter: Rewriter) -> bool:
    """pad(collapse(x)) -> collapse(pad(x)), if no joined dimension is padded"""
    collapse = pad.source.defined_by(CollapseShapeOp)
    if collapse is None or not _pads_whole_dims(pad, groups := collapse.reassociation):
        return False
    shape = _per_fine_dim(groups, pad.result.type.shape, collapse.src.type.shape)
    if collapsed_shape(shape, groups) != pad.result.type.shape:
        return False
    rewriter.replace(pad, CollapseShapeOp.of(_pad_fine(rewriter, pad, collapse.src, groups, shape), groups))
    return True


def expand_before_pad(expand: ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(pad(x)) -> pad(expand(x)), if no split dimension is padded"""
    pad, groups, shape = expand.src.defined_by(PadOp), expand.reassociation, expand.result.type.shape
    if pad is None or not _pads_whole_dims(pad, groups):
        return False
    if collapsed_shape(_per_fine_dim(groups, pad.source.type.shape, shape), groups) != pad.source.type.shape:
        return False
    # mlir-opt puts it right after the source, even where its sizes do not exist yet.
    early, dominance = InsertPoint.after_definition(pad.source), Dominance()
    is_ready = all(early.anchor and dominance.is_available(size, early.anchor) for size in expand.output_shape)
    with rewriter.at(early if is_ready else rewriter.point):
        sizes = _per_fine_dim(groups, sizes_of(rewriter, pad.source), expand.mixed_output_shape)
        source = rewriter.value(ExpandShapeOp.of(pad.source, groups, sizes))
    rewriter.replace(expand, _pad_fine(rewriter, pad, source, groups, shape))
    return True


def _pads_whole_dims(pad: PadOp, groups: Groups) -> bool:
    if not is_uniform(pad) or not groups:
        return False
    dims = zip(groups, pad.static_low, pad.static_high, strict=True)
    return all(len(group) == 1 or low == high == 0 for group, low, high in dims)


def _per_fine_dim(groups: Groups, alone: Sequence[T], grouped: Sequence[T]) -> list[T]:
    """For each expanded dimension, its group's item of `alone` if it is the only member, else its own of `grouped`."""
    return [alone[index] if len(group) == 1 else grouped[dim] for index, group in enumerate(groups) for dim in group]


def _pad_fine(rewriter: Rewriter, pad: PadOp, source: Value, groups: Groups, shape: Sequence[int]) -> Value:
    zeros: list[Mixed] = [0] * len(shape)
    low, high = (_per_fine_dim(groups, margin, zeros) for margin in margins(pad))
    return pad_like(rewriter, pad, source, low, high, shape)


def expand_before_collapse(expand: ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(collapse(x)) -> collapse(expand(x)), if they change different dimensions"""
    collapse = expand.src.defined_by(CollapseShapeOp)
    if collapse is None or not expand.reassociation:
        return False
    source, pairs = collapse.src, list(zip(collapse.reassociation, expand.reassociation, strict=True))
    for joined, split in pairs:
        before, after = [source.type.shape[dim] for dim in joined], [expand.result.type.shape[dim] for dim in split]
        if min(len(joined), len(split)) > 1 and (before != after or before.count(DYNAMIC) > 1):
            return False
    if tuple(expand.static_output_shape) != expand.result.type.shape:
        return False
    old_sizes, new_sizes = sizes_of(rewriter, source), expand.mixed_output_shape
    sizes: list[Mixed] = []
    splits: list[Sequence[int]] = []
    joins: list[Sequence[int]] = []
    for joined, split in pairs:
        dims = range(len(sizes), len(sizes) + max(len(joined), len(split)))
        sizes += [old_sizes[dim] for dim in joined] if len(joined) > len(split) else [new_sizes[dim] for dim in split]
        splits += [dims] if len(split) > len(joined) else [[dim] for dim in dims]
        joins += [dims] if len(joined) > len(split) else [[dim] for dim in dims]
    reshaped: Value = source
    if len(splits) < len(sizes):
        reshaped = rewriter.value(ExpandShapeOp.of(reshaped, splits, sizes))
    if len(joins) < len(sizes):
        reshaped = rewriter.value(CollapseShapeOp.of(reshaped, joins))
    rewriter.replace(expand, reshaped)
    return True
