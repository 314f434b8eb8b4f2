"""Bytes that a function will not exceed once it is planned, found without a search and without changing it."""

from mlopt.analysis.aliases import allocation_of, buffers_among
from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import size_of
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import ViewOp
from mlopt.interfaces import CallLike
from mlopt.ir import Operation
from mlopt.memory.planning.layout import items_of
from mlopt.memory.planning.temporaries import movable_by_space, obstacles_in
from mlopt.memory.planning.usage import Usage, usages_in
from mlopt.packing import most_extent


def footprint_ceilings(root: Operation, alignment: int) -> dict[FuncOp, int] | None:
    """For each function with a body. None if a size is dynamic, or if a call or a view may join two arenas."""
    if any(isinstance(op, CallLike | ViewOp) for op in root.walk()):
        return None
    ceilings = {}
    for usage in usages_in(root, Analyses()):
        if (ceiling := _ceiling(usage, alignment)) is None:
            return None
        ceilings[usage.function] = ceiling
    return ceilings


def _ceiling(usage: Usage, alignment: int) -> int | None:
    """The arenas at their loosest, and all other buffers as if they were live at once."""
    sizes = {it: size_of(it) for op in usage.ops for it in buffers_among(op.results) if allocation_of(it)}
    if None in sizes.values():
        return None
    total = 0
    for buffers in movable_by_space(obstacles_in(usage)):
        total += most_extent(items_of(buffers, list(map(usage.sizes.most_bytes, buffers)), usage, alignment))
        for buffer in buffers:
            del sizes[buffer]
    return total + sum(filter(None, sizes.values()))
