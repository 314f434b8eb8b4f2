"""Moving each free up to the last use of its buffer."""

from mlopt.analysis.aliases import BufferFlow, frees_of, is_heap_allocation
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import Terminator
from mlopt.ir import Operation, Value


def free_after_last_use(root: Operation) -> int:
    """Move the frees that are in the block of their allocation. Returns how many moved."""
    flow, ops = BufferFlow(root), root.walk()
    stored = flow.behind(flow.stored)
    frees = {
        op.memref: op
        for op in ops
        if isinstance(op, DeallocOp) and op.block is op.memref.block and is_heap_allocation(op.memref)
    }
    position = {op: index for index, op in enumerate(ops)}

    def last_use(value: Value) -> int:
        return max((position[use.op] for use in value.use_set if use.op is not frees.get(value)), default=0)

    last_uses, moved = flow.over_aliases(frees, last_use, max), 0
    for buffer, free in frees.items():
        last = buffer.block.ancestor_of(ops[last_uses[buffer]])
        if last and not isinstance(last, Terminator) and buffer not in stored and frees_of(buffer) == [free]:
            moved += last.next is not free
            free.move_after(last)
    return moved
