"""What is to be packed, and the bound that no packing gets under."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Item(NamedTuple):
    """`size` bytes that are live from time `first` to time `last`, both included."""

    first: int
    last: int
    size: int
    alignment: int = 1

    def is_live_at(self, time: int) -> bool:
        return self.first <= time <= self.last


class Peak(NamedTuple):
    """The most bytes that are live at once, and the first time at which they are."""

    size: int
    time: int


def peak_of(items: Iterable[Item]) -> Peak:
    changes = Counter[int]()
    for item in items:
        changes[item.first] += item.size
        changes[item.last + 1] -= item.size
    peak, live = Peak(0, 0), 0
    for time in sorted(changes):
        live += changes[time]
        if live > peak.size:
            peak = Peak(live, time)
    return peak


def extent(items: Sequence[Item], offsets: Sequence[int]) -> int:
    """The size of the arena that a packing needs."""
    return max((offset + item.size for item, offset in zip(items, offsets, strict=True)), default=0)


def independent_parts(items: Sequence[Item], indices: Iterable[int]) -> Iterator[list[int]]:
    """Those of `indices` that take room, by their first time, cut wherever none is live."""
    part: list[int] = []
    last = 0
    for first, index in sorted((items[index].first, index) for index in indices if items[index].size):
        if part and first > last:
            yield part
            part = []
        last = max(last, items[index].last)
        part.append(index)
    if part:
        yield part


def align_up(offset: int, alignment: int) -> int:
    return offset + -offset % alignment
