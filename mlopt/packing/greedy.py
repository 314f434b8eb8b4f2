"""Packings that never go back on a choice.

Two items *interfere* if some time finds both live. An item is only placed where it overlaps no placed item that it
interferes with, so every prefix of the work is a valid packing.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

from mlopt.packing.problem import Item, align_up

Interference = list[list[int]]
"""For each item, those that are live at some time that it is."""


def find_interference(items: Sequence[Item], max_pairs: int) -> Interference | None:
    """None if more than `max_pairs` pairs interfere. `items` are in order of their first time."""
    interference: Interference = [[] for _ in items]
    live: list[int] = []
    for index, item in enumerate(items):
        live = [other for other in live if items[other].last >= item.first]
        if (max_pairs := max_pairs - len(live)) < 0:
            return None
        for other in live:
            interference[other].append(index)
        interference[index] += live
        live.append(index)
    return interference


def first_fit(items: Sequence[Item], interference: Interference, order: Iterable[int]) -> list[int]:
    """Put each item in turn at the lowest offset that those it interferes with leave free."""
    taken = [(0, 0)] * len(items)
    for index in order:
        _, _, size, alignment = items[index]
        offset = 0
        for start, stop in sorted([taken[other] for other in interference[index]]):
            if start >= offset + size:
                break
            if stop > offset:
                offset = align_up(stop, alignment)
        taken[index] = offset, offset + size
    return [start for start, _ in taken]


def sweep(items: Sequence[Item]) -> list[int]:
    """Allocate as time goes by, like a heap. Looser than `first_fit`, but as fast however many items interfere."""
    heap, offsets = _Heap(), [0] * len(items)
    deaths: list[tuple[int, int]] = []
    for index in sorted(range(len(items)), key=lambda index: (items[index].first, -items[index].last)):
        item = items[index]
        while deaths and deaths[0][0] < item.first:
            _, dead = heappop(deaths)
            heap.release(offsets[dead], offsets[dead] + items[dead].size)
        offsets[index] = heap.take(item.size, item.alignment)
        heappush(deaths, (item.last, index))
    return offsets


class _Heap:
    """Best fit among the holes below `_top`. No two holes touch."""

    def __init__(self) -> None:
        self._top = 0
        self._by_size: list[tuple[int, int]] = []
        self._stop_of: dict[int, int] = {}
        self._start_of: dict[int, int] = {}

    def take(self, size: int, alignment: int) -> int:
        # The tightest hole may be misaligned. One with room for any padding never is too small.
        for wanted in (size, size + alignment - 1):
            position = bisect_left(self._by_size, (wanted, 0))
            for length, start in self._by_size[position : position + 1]:
                if (offset := align_up(start, alignment)) + size <= start + length:
                    self._close(start)
                    self._open(start, offset)
                    self._open(offset + size, start + length)
                    return offset
        offset = align_up(self._top, alignment)
        self._open(self._top, offset)
        self._top = offset + size
        return offset

    def release(self, start: int, stop: int) -> None:
        if start in self._start_of:
            start = self._start_of[start]
            self._close(start)
        if stop in self._stop_of:
            stop = self._close(stop)
        if stop == self._top:
            self._top = start
        else:
            self._open(start, stop)

    def _open(self, start: int, stop: int) -> None:
        if start < stop:
            self._stop_of[start], self._start_of[stop] = stop, start
            insort(self._by_size, (stop - start, start))

    def _close(self, start: int) -> int:
        stop = self._stop_of.pop(start)
        del self._start_of[stop], self._by_size[bisect_left(self._by_size, (stop - start, start))]
        return stop
