"""Turning small heap allocations into stack allocations."""

from mlopt.analysis.dominance import enclosing_blocks
from mlopt.analysis.loops import has_known_control_flow, is_loop
from mlopt.analysis.sizes import byte_size
from mlopt.dialects.memref.ops import AllocaOp, AllocOp, RankOp
from mlopt.interfaces import AllocationScope, data_layout
from mlopt.ir import FloatType, IntegerType, Operation, Value
from mlopt.memory.placement.lifetimes import Lifetimes
from mlopt.rewrite import Rewriter


def promote_to_stack(root: Operation, max_bytes: int, max_rank: int) -> int:
    """Promote what is small, is freed by nothing, and dies with its allocation scope. Returns how many."""
    small = [alloc for alloc in root.find_all(AllocOp) if _is_small(alloc, max_bytes, max_rank)]
    lifetimes = Lifetimes(root, [alloc.results[0] for alloc in small])
    promoted = [alloc for alloc in small if _dies_with_its_scope(alloc.results[0], lifetimes)]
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
    size = byte_size(type, data_layout(alloc))
    return size is not None and size <= max_bytes


def _dies_with_its_scope(buffer: Value, lifetimes: Lifetimes) -> bool:
    if lifetimes.is_managed(buffer):
        return False
    for block in enclosing_blocks(buffer.block):
        owner = block.parent
        if isinstance(owner, AllocationScope):
            return not lifetimes.leaves(buffer, block)
        if owner is None or is_loop(owner) or not has_known_control_flow(owner):
            break
    return False
