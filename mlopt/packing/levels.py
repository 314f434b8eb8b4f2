"""The state of an exact search: for each item that is still to be placed, the lowest offset that is left to it.

Items with the same lowest offset form a level. All that are in a level or a higher one must fit between its offset and
the capacity, in every section. That is the search's one test for a dead end, so it has to be cheap: a set of items is
an `int` with a bit for each, and a number for each section is an `int` with a field for each.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import or_

from mlopt.packing.problem import Item

Level = tuple[int, int, int]
"""An offset, the items that may start there, and for each section how high they and those of higher levels reach.

Each height has a bias that makes the top bit of its field say whether it is over the capacity.
"""

Levels = list[Level]
"""By offset, and never changed once made. The last one is empty, and stands at the capacity."""


def members(items: int) -> Iterator[int]:
    while items:
        index = items.bit_length() - 1
        items ^= 1 << index
        yield index


class Strip:
    """Items, whose times are sections, and a capacity that their peak does not exceed."""

    def __init__(self, items: Sequence[Item], capacity: int) -> None:
        self.items, self.capacity = items, capacity
        self.additions = 0
        """How many of the long numbers have been added so far."""
        sections, width = max(item.last for item in items) + 1, capacity.bit_length() + 2
        self.bits, self._width = sections * width, width
        self._ones = ones = ((1 << self.bits) - 1) // ((1 << width) - 1)
        self._too_high = ones << (width - 1)
        self._loads = [
            (ones >> width * (sections - 1 - last + first) << width * first) * size for first, last, size, _ in items
        ]
        born, dead = [0] * sections, [0] * (sections + 1)
        for index, item in enumerate(items):
            born[item.first] |= 1 << index
            dead[item.last + 1] |= 1 << index
        self._born_by: list[int] = list(accumulate(born, or_))
        self._dead_by: list[int] = list(accumulate(dead, or_))
        self.neighbours = [self._live(item.first, item.last) ^ (1 << index) for index, item in enumerate(items)]

    def _live(self, first: int, last: int) -> int:
        return self._born_by[last] & ~self._dead_by[first]

    def start(self) -> Levels:
        empty = self._too_high - self._ones * (self.capacity + 1)
        everything = (1 << len(self.items)) - 1
        return [(0, everything, empty + sum(self._loads)), (self.capacity, 0, empty + self._ones * self.capacity)]

    def without(self, levels: Levels, index: int) -> Levels:
        """Take an item out of the lowest level."""
        offset, items, heights = levels[0]
        return [(offset, items ^ (1 << index), heights - self._loads[index]), *levels[1:]]

    def lift(self, levels: Levels, wanted: int, floor: int) -> tuple[Levels, int, int]:
        """Raise those of `wanted` that are lower to `floor`.

        Returns the new levels, the items that rose, and how many levels there are up to the last that is too full.
        """
        lifted: Levels = []
        loads, too_high = self._loads, self._too_high
        risen = load = overfull = passed = 0
        for offset, items, heights in levels:
            if offset >= floor:
                break
            passed += 1
            rising = items & wanted
            if rising != items:
                heights += load
                lifted.append((offset, items ^ rising, heights))
                if heights & too_high:
                    overfull = len(lifted)
            risen |= rising
            for index in members(rising):
                load += loads[index]
        self.additions += passed + risen.bit_count()
        if risen:
            if offset > floor:
                items, heights = 0, heights - self._ones * (offset - floor)
            else:
                passed += 1
            lifted.append((floor, items | risen, heights + load))
            if lifted[-1][2] & too_high:
                overfull = len(lifted)
        return lifted + levels[passed:], risen, overfull

    def overflow(self, levels: Levels) -> tuple[int, int]:
        """A section in which the first of `levels` is too full, and the items that make it so."""
        section = ((levels[0][2] & self._too_high).bit_length() - 1) // self._width
        return section, sum(items for _, items, _ in levels) & self._live(section, section)

    def lowest_top(self, levels: Levels, wanted: int) -> int:
        """The lowest offset at which one of `wanted` can end, or else the capacity."""
        lowest = self.capacity
        for offset, items, _ in levels:
            if offset >= lowest:
                break
            for index in members(items & wanted):
                self.additions += 1
                lowest = min(lowest, offset + self.items[index].size)
        return lowest
