"""Canonicalization of `clone`."""

from mlopt.analysis.aliases import freed_by, frees_of, view_base
from mlopt.dialects.bufferization.ops import CloneOp
from mlopt.dialects.common.casts import fold_memref_casts
from mlopt.dialects.memref.ops import CastOp, DeallocOp
from mlopt.interfaces import RecursiveEffects
from mlopt.ir import Operation
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


@folder
def fold_clone(op: CloneOp) -> Folded:
    """clone(cast(m)) -> clone(m)"""
    return IN_PLACE if fold_memref_casts(op.operand_uses) else None


@canonicalization
def simplify_clones(op: CloneOp, rewriter: Rewriter) -> bool:
    """c = clone(m); dealloc(m or c) -> m"""
    source, type = op.input, op.output.type
    if source.type is not type and not CastOp.can_cast(source.type, type):
        return False
    of_clone, of_source = frees_of(op.output), frees_of(view_base(source))
    frees = of_clone + of_source
    if len(of_clone) > 1 or len(of_source) > 1 or not all(isinstance(free, DeallocOp) for free in frees):
        return False
    # If both are freed here, neither need outlive the other.
    here = [free for free in frees if free.block is op.block]
    if len(here) != 1 or not op.is_before(here[0]) or _frees_between(op, here[0]):
        return False
    rewriter.replace(op, source if source.type is type else CastOp(source=source, dest=type))
    rewriter.erase(here[0])
    return True


def _frees_between(first: Operation, last: Operation) -> bool:
    op = first.next
    while op and op is not last:
        if any(map(freed_by, op.walk() if isinstance(op, RecursiveEffects) else [op])):
            return True
        op = op.next
    return False
