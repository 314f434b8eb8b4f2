"""A depth-first search for a packing within a capacity, from the bottom up.

Any packing can be let down until each item rests on the bottom or on another. So the first item of the lowest level
either starts right there, or waits to rest on a neighbour that is still to be placed: those are the two branches.

A dead end is a *conflict*: a set of items that cannot all be placed at their levels or higher. A choice that raised
none of them is not to blame, so its other branch is skipped.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.packing.levels import Levels, Strip
from mlopt.packing.problem import Item, align_up

_STEPS_PER_CHOICE = 12
_STEPS_PER_ITEM = 10
_BITS_PER_STEP = 6000
"""A step is one addition of short numbers. One of this many bits takes a step more."""


class _Choice(NamedTuple):
    levels: Levels
    waiting: int
    """These two are the state before it."""
    item: int
    risen: int
    first_conflict: int | None
    """In the second branch, what ended the first."""


class Backtracking:
    """Tries earlier items first. Their times must be sections, and their peak at most `capacity`."""

    def __init__(self, items: Sequence[Item], capacity: int) -> None:
        self._strip = Strip(items, capacity)
        self._levels = self._strip.start()
        self._waiting = 0
        """The items that nothing has come to carry at their level."""
        self._earlier_twins = _earlier_twins(items)
        self._path: list[_Choice] = []
        self._choices = 0
        self.offsets = [0] * len(items)
        self.overflows: list[int] = []
        """The section of each dead end."""

    @property
    def steps(self) -> int:
        strip = self._strip
        steps = self._choices * _STEPS_PER_CHOICE + len(strip.items) * _STEPS_PER_ITEM + strip.additions
        return steps + steps * strip.bits // _BITS_PER_STEP

    def run(self, max_dead_ends: int, max_steps: int) -> bool | None:
        """True once `offsets` is a packing, False if no branch is left, and None if a limit comes first."""
        conflict = 0
        while len(self.overflows) <= max_dead_ends and self.steps <= max_steps:
            if conflict:
                if (resumed := self._back_up(conflict)) is None:
                    return False
                conflict = self._postpone(*resumed)
            elif waiting := (lowest := self._levels[0][1]) & self._waiting:
                conflict = self._postpone(_first(waiting), 0)
            elif lowest:
                conflict = self._place(_first(lowest))
            else:
                return True
        return None

    def _place(self, item: int) -> int:
        """The first branch. Like the second, it returns the conflict that it runs into, or 0."""
        strip, levels = self._strip, self._levels
        _, _, size, alignment = strip.items[item]
        self._choices += 1
        self.offsets[item] = offset = align_up(levels[0][0], alignment)
        if offset + size > strip.capacity:
            self._path.append(_Choice(levels, self._waiting, item, 1 << item, None))
            return 1 << item
        top, neighbours = offset + size, strip.neighbours[item]
        self._levels, risen, overfull = strip.lift(strip.without(levels, item), neighbours, top)
        self._path.append(_Choice(levels, self._waiting, item, risen, None))
        if self._waiting & neighbours:
            self._waiting &= ~(neighbours & next((items for at, items, _ in self._levels if at == top), 0))
        # Two items with one lifetime can trade places, so they lie directly on each other in one order only.
        self._waiting |= self._earlier_twins[item] & risen
        return self._conflict(overfull)

    def _postpone(self, item: int, first_conflict: int) -> int:
        strip, levels = self._strip, self._levels
        self._path.append(_Choice(levels, self._waiting, item, 1 << item, first_conflict))
        self._choices += 1
        floor = strip.lowest_top(levels, strip.neighbours[item])
        if floor + strip.items[item].size > strip.capacity:
            return 1 << item
        self._levels, _, overfull = strip.lift(levels, 1 << item, floor)
        self._waiting |= 1 << item
        return self._conflict(overfull)

    def _conflict(self, overfull: int) -> int:
        if not overfull:
            return 0
        section, conflict = self._strip.overflow(self._levels[overfull - 1 :])
        self.overflows.append(section)
        return conflict

    def _back_up(self, conflict: int) -> tuple[int, int] | None:
        """Undo choices up to the last that is to blame and has a branch left. Returns its item and its conflict."""
        while self._path:
            self._levels, self._waiting, item, risen, first_conflict = self._path.pop()
            if risen & conflict:
                if first_conflict is None:
                    return item, conflict
                conflict |= first_conflict
        return None


def _first(items: int) -> int:
    return (items & -items).bit_length() - 1


def _earlier_twins(items: Sequence[Item]) -> list[int]:
    """For each item, the earlier ones with the same lifetime, alignment and padding."""
    seen: dict[tuple[int, int, int, int], int] = {}
    twins = []
    for index, (first, last, size, alignment) in enumerate(items):
        twins.append(seen.get(kind := (first, last, alignment, size % alignment), 0))
        seen[kind] = twins[-1] | 1 << index
    return twins
