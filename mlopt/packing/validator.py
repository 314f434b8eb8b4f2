"""Checks a packing. It shares no logic with the code that makes one."""

from bisect import bisect_left
from collections.abc import Sequence

from mlopt.packing.problem import Item


def find_fault(items: Sequence[Item], offsets: Sequence[int], arena_size: int) -> str | None:
    """What is wrong with the packing, if anything is."""
    events = []
    for index, (item, offset) in enumerate(zip(items, offsets, strict=True)):
        if offset < 0 or offset + item.size > arena_size:
            return f"item {index} is outside the arena"
        if offset % item.alignment:
            return f"item {index} is misaligned"
        if item.size:
            events += [(item.first, False, index), (item.last, True, index)]
    # The live items by address. They are disjoint, so a new one can only run into its two neighbours.
    live: list[tuple[int, int, int]] = []
    for _, dies, index in sorted(events):
        start, stop = offsets[index], offsets[index] + items[index].size
        position = bisect_left(live, (start, stop, index))
        if dies:
            del live[position]
            continue
        for other_start, other_stop, other in live[max(position - 1, 0) : position + 1]:
            if other_start < stop and start < other_stop:
                return f"items {other} and {index} overlap"
        live.insert(position, (start, stop, index))
    return None
