"""The shapes of the buffers and views that these ops make."""

from mlopt.analysis.symbolic import UNKNOWN, Facts, Formula, size_rule
from mlopt.analysis.symbolic.facts import Shape
from mlopt.dialects.common.size_rules import MAX_ELEMENTS
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.memref import ops
from mlopt.ir import Use
from mlopt.ods import is_signless_or_index


@size_rule
def allocate(op: ops.AllocLike | ops.ViewOp, facts: Facts) -> Shape:
    """A view is followed like an allocation only in its shape, since another view may write the same bytes."""
    if isinstance(op, ops.AllocLike) and _is_list_of_sizes(op):
        facts.elements[op.memref] = [UNKNOWN] * op.memref.type.shape[0]
    return facts.integers(op.mixed_sizes)


def _is_list_of_sizes(op: ops.AllocLike) -> bool:
    """Whether only stores in its own block write it, so that its contents follow from their order."""

    def is_followed(use: Use) -> bool:
        if isinstance(use.op, ops.ReshapeOp):
            return use.op.source is not use.value
        return (
            use.op.block is op.block
            if isinstance(use.op, ops.StoreOp)
            else isinstance(use.op, ops.LoadOp | ops.DeallocOp)
        )

    type = op.memref.type
    is_list = type.rank == 1 and 0 < type.shape[0] <= MAX_ELEMENTS and is_signless_or_index(type.element)
    return is_list and all(map(is_followed, op.memref.use_set))


@size_rule
def store(op: ops.StoreOp, facts: Facts) -> None:
    if elements := facts.elements.get(op.memref):
        index = facts.integer(op.indices[0]).as_int
        stored = facts.integer(op.value)
        facts.elements[op.memref] = [
            UNKNOWN if index is None else stored if position == index else old for position, old in enumerate(elements)
        ]


@size_rule
def load(op: ops.LoadOp, facts: Facts) -> Formula | None:
    return facts.element(op.memref, op.indices) if op.memref in facts.elements else None


@size_rule
def reallocate(op: ops.ReallocOp, facts: Facts) -> Shape | None:
    return [facts.integer(op.dynamic_result_size)] if op.dynamic_result_size else None


@size_rule
def subview(op: ops.SubViewOp, facts: Facts) -> Shape:
    return facts.integers(without_dims(op.mixed_sizes, op.dropped_dims))


@size_rule
def reinterpret(op: ops.ReinterpretCastOp, facts: Facts) -> Shape:
    return facts.integers(op.mixed_sizes)


@size_rule
def transpose(op: ops.TransposeOp, facts: Facts) -> Shape:
    shape = facts.of(op.source)
    return [shape[dim] for dim in op.permutation.dim_positions if dim is not None]


@size_rule
def same_buffers(op: ops.AssumeAlignmentOp | ops.DistinctObjectsOp, facts: Facts) -> None:
    for result, operand in zip(op.results, op.operands, strict=True):
        facts.define(result, facts.of(operand))


@size_rule
def metadata(op: ops.ExtractStridedMetadataOp, facts: Facts) -> None:
    for result, size in zip(op.sizes, facts.of(op.view_source), strict=True):
        facts.define(result, size)
