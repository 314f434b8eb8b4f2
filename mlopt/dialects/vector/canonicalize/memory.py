"""Rewrites of loads, stores, gathers and scatters."""

from mlopt.dialects.common.casts import fold_memref_casts
from mlopt.dialects.vector.canonicalize.facts import dense_of, mask_value
from mlopt.dialects.vector.ops import (
    AccessOp,
    GatherOp,
    LoadOp,
    LoadUnderMaskOp,
    MaskedLoadOp,
    MaskedStoreOp,
    ScatterOp,
    StepOp,
    StoreOp,
    StoreUnderMaskOp,
)
from mlopt.dialects.vector.ops.memory import has_unit_stride
from mlopt.ir import Value, VectorType
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


@folder
def access_through_cast(op: LoadOp | StoreOp | MaskedLoadOp | MaskedStoreOp) -> Folded:
    """load(cast(m)) -> load(m)"""
    cast = op.base.op
    if cast is None or not cast.operand_uses or not has_unit_stride(cast.operands[0].type):
        return None
    return IN_PLACE if fold_memref_casts(op.operand_uses) else None


def _is_contiguous(op: AccessOp) -> bool:
    """Whether a plain load or store could make the access."""
    base = op.base.type
    return has_unit_stride(base) and base.element is op.accessed_type.element and base.rank >= op.accessed_type.rank


@canonicalization
def drop_access_without_lanes(
    op: LoadUnderMaskOp | StoreUnderMaskOp | GatherOp | ScatterOp, rewriter: Rewriter
) -> bool:
    """A load under an all-false mask -> its pass_thru; such a store -> nothing"""
    if mask_value(op.mask) is not False or (isinstance(op, GatherOp) and op.masking_op):
        return False
    rewriter.replace(op, op.pass_thru if isinstance(op, LoadUnderMaskOp | GatherOp) else [op.base] * len(op.results))
    return True


@canonicalization
def drop_all_true_mask(op: LoadUnderMaskOp | StoreUnderMaskOp, rewriter: Rewriter) -> bool:
    """maskedload(all true) -> load; maskedstore(all true) -> store"""
    if not mask_value(op.mask) or not _is_contiguous(op):
        return False
    if isinstance(op, LoadUnderMaskOp):
        rewriter.replace(op, LoadOp(base=op.base, indices=op.indices, result=op.result.type))
    else:
        rewriter.replace(op, StoreOp(value_to_store=op.value_to_store, base=op.base, indices=op.indices))
    return True


def _counts_from_zero(indices: Value[VectorType]) -> bool:
    type, dense = indices.type, dense_of(indices)
    if type.rank != 1 or type.is_scalable:
        return False
    if dense is None or (dense.is_splat and type.num_elements > 1):
        return isinstance(indices.op, StepOp)
    return dense.integers() == list(range(type.num_elements))


@canonicalization
def fold_contiguous_access(op: GatherOp | ScatterOp, rewriter: Rewriter) -> bool:
    """gather(m, [0, 1, 2, ...]) -> maskedload(m); scatter likewise"""
    if not _is_contiguous(op) or not _counts_from_zero(op.indices):
        return False
    base, indices, mask = op.base, op.offsets, op.mask
    if isinstance(op, ScatterOp):
        rewriter.replace(op, MaskedStoreOp(base=base, indices=indices, mask=mask, value_to_store=op.value_to_store))
    elif op.masking_op:
        return False
    else:
        rewriter.replace(
            op, MaskedLoadOp(base=base, indices=indices, mask=mask, pass_thru=op.pass_thru, result=op.result.type)
        )
    return True
