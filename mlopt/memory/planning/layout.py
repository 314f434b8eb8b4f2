"""Where in its arena each buffer lies.

Invariant: two buffers share bytes of an arena only if the periods in which they are needed do not meet.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.analysis.sizes import natural_alignment
from mlopt.analysis.symbolic import Formula, constant, has_bounds, largest
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import data_layout
from mlopt.ir import DYNAMIC, I8, MemRefType, Value
from mlopt.memory.planning.stacking import stack
from mlopt.memory.planning.usage import Usage
from mlopt.packing import Effort, Item, extent, find_fault, pack


class Arena(NamedTuple):
    """`buffers`, `items` and `offsets` run in parallel."""

    buffers: Sequence[Value]
    items: Sequence[Item]
    """An item has the most bytes that its buffer can take, or the least if nothing bounds them."""
    offsets: Sequence[Formula]
    size: Formula

    @property
    def alignment(self) -> int:
        return max(item.alignment for item in self.items)

    @property
    def type(self) -> MemRefType:
        size = DYNAMIC if self.size.as_int is None else self.size.as_int
        return MemRefType(I8, (size,), None, self.buffers[0].type_as(MemRefType).space)

    @property
    def gated_size(self) -> int:
        """What a limit is compared with: the most that it can be, or the least if nothing bounds it."""
        return _most_or_least(self.size)


def lay_out(buffers: Sequence[Value], usage: Usage, alignment: int, effort: Effort) -> Arena:
    """The arena is static if the sizes are, or if the function's bounds cover them all."""
    sizes = [usage.sizes.most_bytes(buffer) for buffer in buffers]
    items = items_of(buffers, sizes, usage, alignment)
    dynamic = [size for size in dict.fromkeys(sizes) if size.as_int is None]
    if dynamic and (not has_bounds(usage.function) or None in map(largest, dynamic)):
        return Arena(buffers, items, *stack(items, sizes))
    offsets = pack(items, effort)
    if fault := find_fault(items, offsets, total := extent(items, offsets)):
        raise AssertionError(f"invalid packing: {fault}")
    return Arena(buffers, items, [constant(offset) for offset in offsets], constant(total))


def items_of(buffers: Sequence[Value], sizes: Sequence[Formula], usage: Usage, alignment: int) -> list[Item]:
    numbers, layout, items = {it: _most_or_least(it) for it in dict.fromkeys(sizes)}, data_layout(usage.function), []
    for buffer, size in zip(buffers, sizes, strict=True):
        assert isinstance(buffer.op, AllocOp)
        strictest = max(alignment, buffer.op.alignment or 1, natural_alignment(buffer.op.memref.type.element, layout))
        items.append(Item(*usage.needed(buffer), numbers[size], strictest))
    return items


def _most_or_least(size: Formula) -> int:
    if size.as_int is not None:
        return size.as_int
    return int(max(size.range.low, 0)) if (most := largest(size)) is None else most
