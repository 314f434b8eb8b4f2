"""Splits a problem into independent parts, and shares a fixed amount of work among them.

No item of one part is live with an item of another, so the parts may share offsets. Work is counted and never timed,
so the same problem always gets the same answer.
"""

from collections.abc import Sequence
from typing import Literal

from mlopt.packing.greedy import find_interference, sweep
from mlopt.packing.problem import Item, align_up, extent, independent_parts, peak_of
from mlopt.packing.restarts import shrink
from mlopt.packing.search import search
from mlopt.progress import activity

Effort = Literal["normal", "high"]

_WORK = 3_000_000
"""How often the search may look at one item from another: about a second."""

_WORK_PER_ITEM = 10
_MAX_TRIES = 2000
_MIN_TRIES = 4

_MAX_PAIRS_PER_ITEM = 100

_HIGH_EFFORT_STEPS = 45_000_000
"""About 20 seconds."""


@activity("packing")
def pack(items: Sequence[Item], effort: Effort = "normal") -> list[int]:
    """An offset for each item. The same items always get the same offsets."""
    padded = _padded(items)
    bound = peak_of(padded).size
    offsets = _pack_parts(padded, bound)
    if effort == "normal" or extent(padded, offsets) <= bound:
        return offsets
    return min(offsets, shrink(padded, offsets, bound, _HIGH_EFFORT_STEPS), key=lambda found: extent(items, found))


def most_extent(items: Sequence[Item]) -> int:
    """No result of `pack` is larger, since it keeps the sweep of a part unless it finds better."""
    padded = _padded(items)
    parts = ([padded[index] for index in indices] for indices in independent_parts(padded, range(len(items))))
    return max((extent(part, sweep(part)) for part in parts), default=0)


def _padded(items: Sequence[Item]) -> list[Item]:
    """No offset falls between the multiples of the least alignment, so padding to them shows the bound within reach."""
    granule = min((item.alignment for item in items), default=1)
    return [item._replace(size=align_up(item.size, granule)) for item in items]


def _pack_parts(items: Sequence[Item], goal: int) -> list[int]:
    offsets = [0] * len(items)
    for indices in independent_parts(items, range(len(items))):
        part = [items[index] for index in indices]
        placed = _pack_part(part, goal, _WORK * len(part) // len(items))
        goal = max(goal, extent(part, placed))
        for index, offset in zip(indices, placed, strict=True):
            offsets[index] = offset
    return offsets


def _pack_part(items: Sequence[Item], goal: int, work: int) -> list[int]:
    swept = sweep(items)
    if extent(items, swept) <= goal:
        return swept
    interference = find_interference(items, max(_MAX_PAIRS_PER_ITEM * len(items), work // _MIN_TRIES))
    if interference is None:
        return swept
    tries = work // (_WORK_PER_ITEM * len(items) + sum(map(len, interference)))
    found = search(items, interference, goal, min(max(tries, _MIN_TRIES), _MAX_TRIES))
    return min(found, swept, key=lambda offsets: extent(items, offsets))
