"""Merges a reshape with a structured op, by splitting or joining the loops that run over the reshaped dimensions.

The op's other operands are reshaped to match, so the reshape moves past it. The new loops visit the elements of
each sum in the same order as the old ones did.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from mlopt.dialects.affine.compose import composed_apply
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.mixed import static_part
from mlopt.dialects.common.reshapes import Groups, collapsed_shape
from mlopt.dialects.common.sizes import size_of, sizes_of
from mlopt.dialects.linalg.ops import StructuredOp, loop_sources, shape_of
from mlopt.dialects.tensor.ops import CollapseShapeOp, ExpandShapeOp
from mlopt.interfaces import Mixed, is_effect_free
from mlopt.ir import AffineDim, AffineMap, AffineSymbol, Builder, Use, Value
from mlopt.rewrite import Rewriter
from mlopt.transforms.linalg.payloads import loop_index, replace_indices, with_loops
from mlopt.transforms.linalg.views import hoist_output_shape

_INDEX, _OUTER, _SIZE = AffineDim(0), AffineDim(1), AffineSymbol(0)


def fuse_by_expansion(rewriter: Rewriter, use: Use) -> StructuredOp | None:
    """op(collapse(x)) -> collapse(op(x)), or expand(op(x)) -> op(expand(x)). Returns the new op, if that applies."""
    if not (match := _match(use, CollapseShapeOp, ExpandShapeOp)):
        return None
    op, operand, reshape = match
    fine = reshape.src if isinstance(reshape, CollapseShapeOp) else reshape.result
    split = dict(zip(_loops(op.maps[operand.index]), reshape.reassociation, strict=True))
    if not split or not _can_split(op, _split_sizes(split, fine.type.shape, op.static_loop_sizes)):
        return None
    if isinstance(reshape, ExpandShapeOp) and not hoist_output_shape(rewriter, reshape, op):
        return None

    rewriter.move_before(op)
    fine_sizes = reshape.mixed_output_shape if isinstance(reshape, ExpandShapeOp) else sizes_of(rewriter, fine)
    sizes = _split_sizes(split, fine_sizes, _loop_sizes(rewriter, op))
    parts = _consecutive([len(group) for group in sizes])
    iterators = [kind for kind, group in zip(op.iterators, parts, strict=True) for _ in group]
    operands, maps, groups = [], [], []
    for each, indexing in zip(op.operand_uses, op.maps, strict=True):
        loops = _loops(indexing)
        maps.append(AffineMap.of_dims(len(iterators), [part for loop in loops for part in parts[loop]]))
        groups.append(_consecutive([len(parts[loop]) for loop in loops]))
        shape = [size for loop in loops for size in sizes[loop]]
        operands.append(fine if each is use else _expanded(rewriter, each.value, groups[-1], shape))
    new = with_loops(rewriter, op, operands, maps, iterators)
    replace_indices(rewriter, new, lambda loop: _joined_index(rewriter, loop, parts[loop], sizes[loop]))
    results = [_collapsed(rewriter, result, groups[new.tied_init(result).index]) for result in new.results]
    _replace(rewriter, use, op, new, results)
    return new


def fuse_by_collapsing(rewriter: Rewriter, use: Use) -> StructuredOp | None:
    """op(expand(x)) -> expand(op(x)), or collapse(op(x)) -> op(collapse(x)). Returns the new op, if that applies."""
    if not (match := _match(use, ExpandShapeOp, CollapseShapeOp)):
        return None
    op, operand, reshape = match
    indexed = _loops(op.maps[operand.index])
    joined = [[indexed[dim] for dim in group] for group in reshape.reassociation]
    if not joined or not all(_can_join(op, loops) for loops in joined) or not is_effect_free(op):
        return None

    rewriter.move_before(op)
    sizes = _loop_sizes(rewriter, op)
    parts = sorted(joined + [[loop] for loop in range(len(sizes)) if loop not in indexed])
    position = {loops[0]: index for index, loops in enumerate(parts)}
    operands, maps, groups = [], [], []
    for each, indexing in zip(op.operand_uses, op.maps, strict=True):
        loops = [position[loop] for loop in _loops(indexing) if loop in position]
        maps.append(AffineMap.of_dims(len(parts), loops))
        groups.append(_consecutive([len(parts[loop]) for loop in loops]))
        operands.append(reshape.src if each is use else _collapsed(rewriter, each.value, groups[-1]))
    shapes = [sizes_of(rewriter, init) for init in op.inits]
    new = with_loops(rewriter, op, operands, maps, [op.iterators[loops[0]] for loops in parts])
    replace_indices(rewriter, new, lambda loop: _split_index(rewriter, loop, parts, sizes))
    results = [_expanded(rewriter, r, groups[new.tied_init(r).index], shapes[r.index]) for r in new.results]
    _replace(rewriter, use, op, new, results)
    return new


Reshape = CollapseShapeOp | ExpandShapeOp


def _match(use: Use, before: type[Reshape], after: type[Reshape]) -> tuple[StructuredOp, Use, Reshape] | None:
    """The structured op, its operand that has the reshape's shape, and the reshape."""
    producer, consumer = use.value.op, use.op
    if isinstance(producer, before) and isinstance(consumer, StructuredOp):
        found = consumer, use, producer
        if use.index >= len(consumer.operand_uses) - consumer.num_inits:
            return None
    elif isinstance(producer, StructuredOp) and isinstance(consumer, after):
        found = producer, producer.tied_init(use.value), consumer
    else:
        return None
    op = found[0]
    is_plain = not any(getattr(type, "encoding", None) for type in op.operand_types)
    return found if is_plain and all(indexing.is_projected_permutation for indexing in op.maps) else None


def _replace(rewriter: Rewriter, use: Use, op: StructuredOp, new: StructuredOp, results: Sequence[Value]) -> None:
    if use.op is not op:
        rewriter.replace(use.op, new.results[use.value.index])
    rewriter.replace(op, results)


def _loops(indexing: AffineMap) -> list[int]:
    return [loop for loop in indexing.dim_positions if loop is not None]


def _loop_sizes(builder: Builder, op: StructuredOp) -> list[Mixed]:
    sources = loop_sources(op.maps) or ()
    sizes = {source: size_of(builder, op.operand_uses[source.operand].value, source.dim) for source in sorted(sources)}
    return [sizes[source] for source in sources]


def _consecutive(lengths: Sequence[int]) -> Groups:
    return [range(start, end) for start, end in pairwise(accumulate(lengths, initial=0))]


def _split_sizes(split: dict[int, Sequence[int]], fine: Sequence[Mixed], loops: Sequence[Mixed]) -> list[list[Mixed]]:
    """For each loop, the sizes of those that replace it."""
    return [[fine[dim] for dim in split[loop]] if loop in split else [size] for loop, size in enumerate(loops)]


def _can_split(op: StructuredOp, sizes: Sequence[Sequence[Mixed]]) -> bool:
    """A reshape cannot turn a dynamic size into static ones, nor the other way."""
    shape = [collapsed_shape(static_part(group), [range(len(group))])[0] for group in sizes]
    pairs = zip(op.maps, op.operand_types, strict=True)
    return all(tuple(shape[loop] for loop in _loops(indexing)) == shape_of(type) for indexing, type in pairs)


def _can_join(op: StructuredOp, loops: list[int]) -> bool:
    """Each operand must have all of `loops` side by side, or none; and a sum must run over them one after another."""
    for indexed in map(_loops, op.maps):
        if not set(loops).isdisjoint(indexed) and not _is_run(loops, indexed):
            return False
    for init in op.init_uses:
        summed = [loop for loop in range(len(op.iterators)) if loop not in op.maps[init.index].used_dims]
        if loops[0] in summed and not _is_run(loops, summed):
            return False
    return len({op.iterators[loop] for loop in loops}) == 1


def _is_run(part: list[int], whole: list[int]) -> bool:
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


def _expanded(builder: Builder, value: Value, groups: Groups, sizes: Sequence[Mixed]) -> Value:
    return value if len(groups) == len(sizes) else builder.value(ExpandShapeOp.of(value, groups, sizes))


def _collapsed(builder: Builder, value: Value, groups: Groups) -> Value:
    return value if len(groups) == len(shape_of(value.type)) else builder.value(CollapseShapeOp.of(value, groups))


def _joined_index(builder: Builder, loop: int, parts: Sequence[int], sizes: Sequence[Mixed]) -> Value | None:
    """The index of `loop`, from those of its parts."""
    if list(parts) == [loop]:
        return None
    inner = [loop_index(builder, part) for part in parts[1:]]
    index: Mixed = loop_index(builder, parts[0])
    for digit, size in zip(inner, sizes[1:], strict=True):
        index = composed_apply(builder, AffineMap(2, 1, (_INDEX + _OUTER * _SIZE,)), [digit, index, size])
    return index_value(builder, index)


def _split_index(builder: Builder, loop: int, parts: Sequence[list[int]], sizes: Sequence[Mixed]) -> Value:
    """The index of `loop`, from that of the loop that it has become a part of."""
    position, loops = next((position, loops) for position, loops in enumerate(parts) if loop in loops)
    index: Mixed = loop_index(builder, position)
    for inner in loops[loops.index(loop) + 1 :]:
        index = composed_apply(builder, AffineMap(1, 1, (_INDEX // _SIZE,)), [index, sizes[inner]])
    if loop != loops[0]:
        index = composed_apply(builder, AffineMap(1, 1, (_INDEX % _SIZE,)), [index, sizes[loop]])
    return index_value(builder, index)
