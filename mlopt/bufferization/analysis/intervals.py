"""Indexes that find, among a growing set of points or intervals, those that overlap a query."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from operator import itemgetter
from typing import Generic, TypeVar

Item = TypeVar("Item")
_KEY = itemgetter(0)


class PointIndex(Generic[Item]):
    def __init__(self) -> None:
        self.entries: list[tuple[int, Item]] = []

    def add(self, point: int, item: Item) -> None:
        insort(self.entries, (point, item), key=_KEY)

    def within(self, first: int, last: int) -> Iterator[Item]:
        entries = self.entries
        for index in range(bisect_left(entries, first, key=_KEY), len(entries)):
            point, item = entries[index]
            if point > last:
                return
            yield item


class IntervalIndex(Generic[Item]):
    """An implicit centred interval tree over non-negative integers.

    An interval lives in the smallest aligned power-of-two range that holds it, so it crosses that
    range's middle. A node keeps its intervals sorted by either end, and a query stops at the first miss.
    """

    def __init__(self) -> None:
        self.entries: list[tuple[int, int, Item]] = []
        self._indexed = 0
        self._levels: dict[int, dict[int, tuple[list[tuple[int, Item]], list[tuple[int, Item]]]]] = {}

    def add(self, first: int, last: int, item: Item) -> None:
        self.entries.append((first, last, item))

    def covering(self, point: int) -> Iterator[Item]:
        if len(self.entries) <= 8:
            # Most sets stay this small, and never pay for a tree.
            for first, last, item in self.entries:
                if first <= point <= last:
                    yield item
            return
        self._catch_up()
        for level, nodes in self._levels.items():
            if node := nodes.get(point >> level):
                is_right = level and point >> (level - 1) & 1
                bound = -point if is_right else point
                for key, item in node[is_right]:
                    if key > bound:
                        break
                    yield item

    def _catch_up(self) -> None:
        for first, last, item in self.entries[self._indexed :]:
            level = (first ^ last).bit_length()
            by_first, by_last = self._levels.setdefault(level, {}).setdefault(first >> level, ([], []))
            insort(by_first, (first, item), key=_KEY)
            insort(by_last, (-last, item), key=_KEY)
        self._indexed = len(self.entries)
