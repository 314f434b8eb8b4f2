"""Chains of transposes and broadcasts."""

from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.linalg.ops import BroadcastOp, TransposeOp
from mlopt.dialects.tensor.ops import EmptyOp
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


@folder
def identity_transpose(op: TransposeOp) -> Folded:
    is_identity = op.maps[0].is_identity
    return op.input if is_identity and op.results and op.input.type is op.init.type else None


@canonicalization
def fold_transpose_with_transpose(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(transpose(x)) -> transpose(x)"""
    inner = op.input.defined_by(TransposeOp)
    if inner is None:
        return False
    rewriter.replace(op, TransposeOp.of(inner.input, op.init, [inner.permutation[dim] for dim in op.permutation]))
    return True


@canonicalization
def swap_transpose_with_broadcast(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x)) -> broadcast(transpose(x))"""
    broadcast = op.input.defined_by(BroadcastOp)
    if broadcast is None or not op.input.has_one_use:
        return False
    source, kept = broadcast.input, broadcast.kept_dims
    order = [kept.index(dim) for dim in op.permutation if dim in kept]
    sizes = sizes_of(rewriter, source)
    empty = rewriter.value(EmptyOp.of([sizes[dim] for dim in order], source.type.element))
    added = [op.permutation.index(dim) for dim in broadcast.dimensions]
    rewriter.replace(op, BroadcastOp.of(rewriter.value(TransposeOp.of(source, empty, order)), op.init, added))
    return True


@canonicalization
def fold_broadcasts(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x)) -> broadcast(x)"""
    inner = op.input.defined_by(BroadcastOp)
    if inner is None:
        return False
    added = sorted([*op.dimensions, *(op.kept_dims[dim] for dim in inner.dimensions)])
    rewriter.replace(op, BroadcastOp.of(inner.input, op.init, added))
    return True
