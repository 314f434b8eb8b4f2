"""Patterns for allocations."""

from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.common.casts import replace_with_cast
from mlopt.dialects.common.patterns.constants import with_constant_sizes
from mlopt.dialects.memref.layouts import is_fully_static
from mlopt.dialects.memref.ops import AllocLike, CastOp, DeallocOp, ReallocOp, StoreOp
from mlopt.dialects.memref.ops.allocation import num_layout_symbols
from mlopt.interfaces import Terminator
from mlopt.ir import MemRefType, Operation, Type, Use, Value
from mlopt.ods import Op
from mlopt.ods.invariants import check_attrs_and_types
from mlopt.rewrite import Rewriter, canonicalization


@canonicalization
def simplify_alloc_const(op: AllocLike, rewriter: Rewriter) -> bool:
    """alloc(%c4) : ? -> cast(alloc() : 4)"""
    if (refined := with_constant_sizes(op.memref.type, op.dynamic_sizes)) is None:
        return False
    static, sizes = refined
    new = type(op)(dynamic_sizes=sizes, symbol_operands=op.symbol_operands, alignment=op.alignment, memref=static)
    replace_with_cast(rewriter, op, new)
    return True


def _only_writes_or_frees(use: Use) -> bool:
    return isinstance(use.op, DeallocOp) or (isinstance(use.op, StoreOp) and use.op.value is not use.value)


@canonicalization
def simplify_dead_alloc(op: AllocLike | ReallocOp, rewriter: Rewriter) -> bool:
    """an allocation that is only stored to and freed -> nothing"""
    if not all(map(_only_writes_or_frees, op.results[0].use_set)):
        return False
    if isinstance(op, ReallocOp) and any(isinstance(user, DeallocOp) for user in op.users):
        # Nothing else frees the source.
        rewriter.add(DeallocOp(memref=op.source))
    for user in op.users:
        rewriter.erase(user)
    rewriter.erase(op)
    return True


@canonicalization
def simplify_casted_alloc(op: AllocLike, rewriter: Rewriter) -> bool:
    """cast(alloc() : A) : B -> alloc() : B, if all casts agree on a static B and all users can take one"""
    buffer = op.memref
    if not buffer.type.has_static_shape or any(use.op.dialect != "memref" for use in buffer.use_set):
        return False
    casts = [use.op for use in buffer.use_set if isinstance(use.op, CastOp)]
    if not casts or (target := casts[0].dest.type) is buffer.type:
        return False
    if not isinstance(target, MemRefType) or not is_fully_static(target) or num_layout_symbols(target):
        return False
    if any(cast.block is not op.block or cast.dest.type is not target for cast in casts):
        return False
    if not all(_accepts(user, buffer, target) for user in buffer.users):
        return False
    rewriter.replace(op, type(op)(alignment=op.alignment, memref=target))
    return True


def _accepts(user: Operation, buffer: Value, type: Type) -> bool:
    """Whether `user` would still verify if `buffer` had another type."""
    if isinstance(user, Terminator) or not isinstance(user, Op):
        return False
    original, buffer.type = buffer.type, type
    try:
        check_attrs_and_types(user)
        for verify in user.definition.hooks("verify"):
            verify(user)
    except DiagnosticError:
        return False
    finally:
        buffer.type = original
    return True
