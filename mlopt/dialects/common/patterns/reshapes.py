"""Chains of `expand_shape` and `collapse_shape`."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import prod

from mlopt.dialects.arith.ops import MulIOp, index_value
from mlopt.dialects.common.casts import replace_with_cast
from mlopt.dialects.common.lookup import op_for
from mlopt.dialects.common.reshapes import CollapseLike, ExpandLike, Groups, Regrouping, collapsed_shape
from mlopt.interfaces import Mixed, constant_of, split_mixed, static_if_constant
from mlopt.ir import DYNAMIC, Builder, DenseElementsAttr, MemRefType, Operation, Type, Value, compatible_shapes
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


def _collapse(source: Value, groups: Groups, type: Type) -> Operation:
    return op_for(type, "collapse_shape")(src=source, reassociation=groups, result=type)


def _expand(source: Value, groups: Groups, sizes: Sequence[Mixed], type: Type) -> Operation:
    static, dynamic = split_mixed(sizes)
    return op_for(type, "expand_shape")(
        src=source, reassociation=groups, output_shape=dynamic, static_output_shape=static, result=type
    )


def _are_contiguous(first: Regrouping, second: Regrouping) -> bool:
    types = first.src.type, second.src.type, second.result.type
    return all(not isinstance(type, MemRefType) or type.has_identity_layout for type in types)


@folder
def fold_regrouping(op: Regrouping) -> Folded:
    type, producer = op.result.type, op.src.op
    if op.src.type is type:
        return op.src
    if isinstance(constant := constant_of(op.src), DenseElementsAttr) and type.has_static_shape:
        return constant.replace(type=type)
    if not isinstance(producer, Regrouping) or producer.src.type is not type:
        return None
    # The number of elements settles one dynamic size, and no more.
    if len(type.dynamic_dims) < 2:
        return producer.src
    if op.reassociation != producer.reassociation:
        return None
    if isinstance(op, CollapseLike) or all(sum(type.shape[d] == DYNAMIC for d in g) < 2 for g in op.reassociation):
        return producer.src
    return None


@canonicalization
def compose_reassociative_reshape_ops(op: Regrouping, rewriter: Rewriter) -> bool:
    """collapse(collapse(x)) -> collapse(x), and the same for expand"""
    producer = op.src.defined_by(type(op))
    if producer is None or not _are_contiguous(producer, op):
        return False
    coarse, fine = sorted((op.reassociation, producer.reassociation), key=len)
    if len(coarse) == len(fine):
        return False
    groups = [[dim for member in group for dim in fine[member]] for group in coarse]
    if isinstance(op, ExpandLike):
        rewriter.replace(op, _expand(producer.src, groups, op.mixed_output_shape, op.result.type))
    else:
        rewriter.replace(op, _collapse(producer.src, groups, op.result.type))
    return True


@canonicalization
def compose_collapse_of_expand_op(op: CollapseLike, rewriter: Rewriter) -> bool:
    """collapse(expand(x)) -> collapse(x), expand(x) or cast(x), if one op's groups nest in the other's"""
    expand = op.src.defined_by(ExpandLike)
    if expand is None or not _are_contiguous(expand, op) or expand.src.type is op.result.type:
        return False
    source, type = expand.src, op.result.type
    coarse, fine = sorted((op.reassociation, expand.reassociation), key=len)
    ends = {group[-1]: index + 1 for index, group in enumerate(fine)}
    if any(group[-1] not in ends for group in coarse):
        return False
    groups = _groups_ending_at([ends[group[-1]] for group in coarse])
    if source.type.rank > type.rank:
        rewriter.replace(op, _collapse(source, groups, type))
    elif source.type.rank < type.rank:
        expanded = expand.mixed_output_shape
        sizes = [
            _product(rewriter, [expanded[dim] for dim in group]) if size == DYNAMIC else size
            for size, group in zip(type.shape, op.reassociation, strict=True)
        ]
        rewriter.replace(op, _expand(source, groups, sizes, type))
    elif compatible_shapes([source.type, type]):
        replace_with_cast(rewriter, op, source)
    else:
        return False
    return True


def _product(builder: Builder, sizes: Sequence[Mixed]) -> Mixed:
    static, values = split_mixed([static_if_constant(size) for size in sizes])
    factor = prod(size for size in static if size != DYNAMIC)
    if not values:
        return factor
    if factor != 1:
        values.append(index_value(builder, factor))
    return reduce(lambda lhs, rhs: builder.value(MulIOp(lhs=lhs, rhs=rhs)), values)


@canonicalization
def compose_expand_of_collapse_op(op: ExpandLike, rewriter: Rewriter) -> bool:
    """expand(collapse(x)) -> collapse(x) or expand(x), if the shapes leave only one way"""
    collapse = op.src.defined_by(CollapseLike)
    if collapse is None or not _are_contiguous(collapse, op) or collapse.src.type.rank == op.result.type.rank:
        return False
    source, type = collapse.src, op.result.type
    sides = (source.type.shape, collapse.reassociation), (type.shape, op.reassociation)
    (narrow, narrow_groups), (wide, wide_groups) = sorted(sides, key=lambda side: len(side[0]))
    ends: list[int] = []
    for many, few in zip(wide_groups or [range(len(wide))], narrow_groups or [range(len(narrow))], strict=True):
        found = _group_ends([wide[dim] for dim in many], [narrow[dim] for dim in few])
        if found is None:
            return False
        ends += [many[0] + end for end in found]
    groups = _groups_ending_at(ends)
    if collapsed_shape(wide, groups) != narrow:
        return False
    is_collapse = source.type.rank > type.rank
    rewriter.replace(
        op, _collapse(source, groups, type) if is_collapse else _expand(source, groups, op.mixed_output_shape, type)
    )
    return True


def _groups_ending_at(ends: Sequence[int]) -> Groups:
    return [range(start, end) for start, end in pairwise([0, *ends])]


def _group_ends(wide: Sequence[int], narrow: Sequence[int]) -> list[int] | None:
    """Where to cut `wide` so that its parts collapse to `narrow`. A size of one joins the part after it."""
    if narrow.count(DYNAMIC) > 1 or 0 in wide:
        return None
    ends, end = [], 0
    for position, size in enumerate(narrow):
        start, end = end, end + 1
        if size == DYNAMIC:
            rest = prod(narrow[position + 1 :])
            while end < len(wide) and (DYNAMIC in wide[end:] or prod(wide[end:]) != rest):
                end += 1
        else:
            while end < len(wide) and prod(wide[start:end]) != size:
                end += 1
        if end > len(wide):
            return None
        ends.append(end)
    return [*ends[:-1], len(wide)] if ends else ends
