"""Patterns for `memref.alloca_scope`."""

from mlopt.dialects.memref.ops import AllocaOp, AllocaScopeOp
from mlopt.interfaces import AllocationScope, HasEffects, IsolatedFromAbove, ParallelLoop, may_be_terminator
from mlopt.ir import InsertPoint, Operation
from mlopt.rewrite import Rewriter, canonicalization


def _may_allocate(scope: AllocaScopeOp) -> bool:
    """Whether anything may be put on the stack that `scope` itself would release."""
    pending = list(scope.body_region.ops())
    while pending:
        op = pending.pop()
        if not isinstance(op, HasEffects) or any(effect.on_stack for effect in op.effects()):
            return True
        if not isinstance(op, AllocationScope):
            pending += [nested for region in op.regions for nested in region.ops()]
    return False


def _ends_its_region(op: Operation) -> bool:
    """Whether only a terminator follows `op` in a region of one block."""
    assert op.region
    return len(op.region.blocks) == 1 and op.next is not None and op.next.next is None and may_be_terminator(op.next)


@canonicalization
def alloca_scope_inliner(op: AllocaScopeOp, rewriter: Rewriter) -> bool:
    """alloca_scope { body } -> body, if it allocates nothing or the enclosing scope ends with it"""
    if not (isinstance(op.parent, AllocationScope) and _ends_its_region(op)) and _may_allocate(op):
        return False
    rewriter.replace_with_block(op, op.body_region.entry)
    return True


@canonicalization
def alloca_scope_hoister(op: AllocaScopeOp, rewriter: Rewriter) -> bool:
    """loop { alloca_scope { alloca } } -> alloca; loop { alloca_scope { } }, if the enclosing scope ends there"""
    outermost: Operation = op
    while _ends_its_region(outermost) and outermost.parent and not isinstance(outermost.parent, AllocationScope):
        outermost = outermost.parent
        if isinstance(outermost, IsolatedFromAbove | ParallelLoop):
            return False
    if outermost is op or not _ends_its_region(outermost):
        return False
    movable = [alloca for alloca in op.find_all(AllocaOp) if not any(map(outermost.defines, alloca.operands))]
    for alloca in movable:
        rewriter.move(alloca, InsertPoint.before(outermost))
    return bool(movable)
