"""Folds and patterns for the ops that read, write or free a buffer."""

from mlopt.dialects.common.casts import fold_memref_casts, uncast
from mlopt.dialects.memref.ops import (
    AtomicRMWOp,
    CopyOp,
    DeallocOp,
    DmaStartOp,
    DmaWaitOp,
    LoadOp,
    PrefetchOp,
    StoreOp,
)
from mlopt.ir import MemRefType, compatible_shapes
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


@folder
def fold_accessed_casts(op: LoadOp | PrefetchOp | AtomicRMWOp | DeallocOp | DmaStartOp | DmaWaitOp) -> Folded:
    return IN_PLACE if fold_memref_casts(op.operand_uses) else None


@folder
def fold_store(op: StoreOp) -> Folded:
    return IN_PLACE if fold_memref_casts(op.uses(StoreOp.memref)) else None


@folder
def fold_copy(op: CopyOp) -> Folded:
    for use in op.operand_uses:
        source = uncast(use.value)
        if source is not use.value and compatible_shapes([source.type, *op.operand_types]):
            use.set(source)
            return IN_PLACE
    return None


@canonicalization
def fold_empty_copy(op: CopyOp, rewriter: Rewriter) -> bool:
    """copy of no elements -> nothing"""
    if not any(isinstance(type, MemRefType) and 0 in type.shape for type in op.operand_types):
        return False
    rewriter.erase(op)
    return True


@canonicalization
def fold_self_copy(op: CopyOp, rewriter: Rewriter) -> bool:
    """copy(m, m) -> nothing"""
    if op.source is not op.target:
        return False
    rewriter.erase(op)
    return True
