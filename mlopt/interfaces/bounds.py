"""What constants, types and loop bounds prove about an index, for the preconditions of ops."""

from collections.abc import Iterable

from mlopt.interfaces.control_flow import LoopLike
from mlopt.interfaces.views import Mixed, Slice, constant_int
from mlopt.ir import DYNAMIC, BlockArgument, Value
from mlopt.ods import Op


class GivesSize(Op):
    """Its one result is never negative."""


def known_range(index: Mixed) -> range | None:
    """All values that a constant, or the counter of a loop with constant bounds, can take."""
    if (constant := constant_int(index)) is not None:
        return range(constant, constant + 1)
    if isinstance(index, BlockArgument) and isinstance(loop := index.block.parent, LoopLike):
        return dict(zip(loop.induction_variables, loop.counter_ranges, strict=False)).get(index) or None
    return None


def is_at_least(index: Mixed, least: int) -> bool:
    if values := known_range(index):
        return values[0] >= least
    return least <= 0 and isinstance(index, Value) and isinstance(index.op, GivesSize)


def are_sizes(sizes: Iterable[Mixed]) -> bool:
    """Whether none can be negative."""
    return all(is_at_least(size, 0) for size in sizes)


def is_within(index: Mixed, size: int, width: int = 1) -> bool:
    """Whether the `width` positions from `index` on surely lie in a dimension of `size`, which may be dynamic."""
    values = known_range(index)
    return values is not None and size != DYNAMIC and 0 <= values[0] <= values[-1] <= size - width


def slice_is_within(slice: Slice, shape: Iterable[int]) -> bool:
    for offset, size, stride, extent in zip(*slice, shape, strict=True):
        count, step = constant_int(size), constant_int(stride)
        if count is None or step is None or min(count, step) < 1:
            return False
        if not is_within(offset, extent, (count - 1) * step + 1):
            return False
    return True
