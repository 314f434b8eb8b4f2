"""Moving each free up to the last use of its buffer.

A free moves only within its block, and stays behind every use of every alias.
"""

from mlopt.analysis.aliases import BufferFlow, is_heap_allocation, stored_buffers
from mlopt.analysis.live_ranges import LiveRanges
from mlopt.analysis.manager import Analyses
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import Terminator
from mlopt.ir import Operation


def free_after_last_use(root: Operation, analyses: Analyses) -> int:
    """Move each buffer's only free, if that is in the block of its allocation. Returns how many moved."""
    flow, ranges = analyses.get(BufferFlow, root), analyses.get(LiveRanges, root)
    stored, moved = flow.flowing_to(stored_buffers), 0
    for buffer, (free, *others) in flow.frees.items():
        if others or buffer in stored or not isinstance(free, DeallocOp) or not is_heap_allocation(buffer):
            continue
        user = ranges.last_user(buffer) if free.block is buffer.block else None
        if user and (last := buffer.block.ancestor_of(user)) and not isinstance(last, Terminator):
            moved += last.next is not free
            free.move_after(last)
    return moved
