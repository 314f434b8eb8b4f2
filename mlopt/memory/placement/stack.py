"""Turning small heap allocations into stack allocations.

A promoted buffer is freed by nothing, is allocated at most once in its allocation scope, and has no alias outside that.
"""

from mlopt.analysis.dominance import enclosing_blocks
from mlopt.analysis.loops import has_known_control_flow, is_loop
from mlopt.analysis.manager import Analyses
from mlopt.analysis.scopes import BufferScopes
from mlopt.analysis.sizes import size_of
from mlopt.dialects.memref.ops import AllocaOp, AllocOp, RankOp
from mlopt.interfaces import AllocationScope
from mlopt.ir import FloatType, IntegerType, Operation, Value
from mlopt.rewrite import Rewriter


def promote_to_stack(root: Operation, analyses: Analyses, max_bytes: int, max_rank: int) -> int:
    """Promote what is small, is freed by nothing, and dies with its allocation scope. Returns how many."""
    small = [alloc for alloc in root.find_all(AllocOp) if _is_small(alloc, max_bytes, max_rank)]
    scopes = analyses.get(BufferScopes, root)
    promoted = [alloc for alloc in small if _dies_with_its_scope(alloc.results[0], scopes)]
    rewriter = Rewriter()
    for alloc in promoted:
        alloca = AllocaOp.create(alloc.operands, alloc.result_types, dict(alloc.attrs), segments=alloc.segments)
        rewriter.move_before(alloc).replace(alloc, alloca)
    return len(promoted)


def _is_small(alloc: AllocOp, max_bytes: int, max_rank: int) -> bool:
    type = alloc.memref.type
    if not type.has_static_shape:
        # A rank is a small number, and so is a product of few ranks.
        return type.rank <= max_rank and all(size.defined_by(RankOp) for size in alloc.operands)
    if isinstance(type.element, IntegerType | FloatType):
        # mlir-opt counts numbers by their bits, with no padding.
        return type.num_elements * type.element.width <= 8 * max_bytes
    size = size_of(alloc.memref)
    return size is not None and size <= max_bytes


def _dies_with_its_scope(buffer: Value, scopes: BufferScopes) -> bool:
    if buffer in scopes.managed:
        return False
    for block in enclosing_blocks(buffer.block):
        owner = block.parent
        if isinstance(owner, AllocationScope):
            return not scopes.leaves(buffer, block)
        if owner is None or is_loop(owner) or not has_known_control_flow(owner):
            break
    return False
