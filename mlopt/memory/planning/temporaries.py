"""Which allocations can move into an arena, and why the others cannot.

Invariant: a buffer moves only if its size is bounded on entry, and one instance of it at most is live, within the call.
"""

from collections import defaultdict
from collections.abc import Mapping
from enum import Enum
from itertools import takewhile

from mlopt.analysis.aliases import frees_of
from mlopt.analysis.loops import has_known_control_flow, is_loop
from mlopt.analysis.sizes import byte_size, size_of
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import ParallelLoop, data_layout
from mlopt.ir import Attribute, MemRefType, Operation, Value
from mlopt.memory.planning.usage import Usage


class Obstacle(Enum):
    """Each value completes "it stays on the heap, since"."""

    DATA = "its size depends on data"
    ELEMENT = "the size of its elements is not known"
    UNBOUNDED = "its size changes from trip to trip, with no known bound"
    GUARDED = "its size depends on an integer argument, which the branch around it may rule out"
    LAYOUT = "its layout is not the identity"
    RETURNED = "it is returned"
    PARALLEL = "each iteration of a parallel loop needs its own"
    REGION = "the op around it may run its region at any time"
    CARRIED = "a loop carries it into the next trip"
    PINNED = "its address is taken, or it escapes"
    LENT = "an external function may keep or free it"
    SHARED_FREE = "its free may also free a buffer that stays"


def obstacles_in(usage: Usage) -> dict[Value, Obstacle | None]:
    """For each `memref.alloc` of the function in order, what keeps it out of an arena."""
    found = {op.results[0]: _obstacle(op, usage) for op in usage.ops if isinstance(op, AllocOp)}
    entangled = usage.freed_with_others([buffer for buffer, obstacle in found.items() if not obstacle])
    return {buffer: it or (Obstacle.SHARED_FREE if buffer in entangled else None) for buffer, it in found.items()}


def movable_by_space(obstacles: Mapping[Value, Obstacle | None]) -> list[list[Value]]:
    """The buffers of each arena."""
    by_space: defaultdict[Attribute | None, list[Value]] = defaultdict(list)
    for buffer in (buffer for buffer, obstacle in obstacles.items() if not obstacle):
        by_space[buffer.type_as(MemRefType).space].append(buffer)
    return list(by_space.values())


def _obstacle(alloc: AllocOp, usage: Usage) -> Obstacle | None:
    buffer, around = alloc.memref, list(takewhile(lambda op: op is not usage.function, alloc.ancestors()))
    if size_of(buffer) is None and buffer not in usage.returned and (obstacle := _size_obstacle(alloc, around, usage)):
        return obstacle
    checks = {
        Obstacle.LAYOUT: not buffer.type.has_identity_layout,
        Obstacle.RETURNED: buffer in usage.returned,
        Obstacle.PARALLEL: any(isinstance(op, ParallelLoop) for op in around),
        Obstacle.REGION: not all(map(has_known_control_flow, around)),
        Obstacle.CARRIED: usage.ranges.is_carried(buffer),
        Obstacle.PINNED: buffer in usage.pinned,
        # A free that always runs shows that the callee has not freed it, and says when the loan ends.
        Obstacle.LENT: buffer in usage.lent and not any(free.block is alloc.block for free in frees_of(buffer)),
    }
    return next((obstacle for obstacle, applies in checks.items() if applies), None)


def _size_obstacle(alloc: AllocOp, around: list[Operation], usage: Usage) -> Obstacle | None:
    buffer, element = alloc.memref, alloc.memref.type.element
    if isinstance(element, MemRefType) or byte_size(element, data_layout(alloc)) is None:
        return Obstacle.ELEMENT
    if not usage.sizes.bytes(buffer).is_known:
        return Obstacle.DATA
    if not (size := usage.sizes.most_bytes(buffer)).is_known:
        return Obstacle.UNBOUNDED
    # Unlike a dimension, such a number need not be the size of anything that fits in memory.
    is_wild = any(it.dim is None and it.bound is None for it in size.parameters)
    always_runs = all(map(is_loop, around)) and all(op.block and op.block.is_entry for op in (alloc, *around))
    return Obstacle.GUARDED if is_wild and not always_runs else None
