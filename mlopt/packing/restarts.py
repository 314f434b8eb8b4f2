"""Shrinks a packing by many short runs of `Backtracking`, each on the piece that reaches highest.

One early mistake can cost a run for ever, so runs are cut short, and each next one begins with the items that live
where the last ones got stuck. Only a lower packing replaces a piece's own, and work is counted and never timed.
"""

from collections.abc import Sequence
from heapq import heapify, heapreplace
from itertools import accumulate
from math import gcd
from random import Random

from mlopt.packing.backtracking import Backtracking
from mlopt.packing.pieces import Piece, cut_into_pieces, in_sections
from mlopt.packing.problem import Item, align_up, extent

_MAX_ITEMS = 1000
"""The memory of a run grows with the square of its items or faster, so a larger piece stays as it is."""

_DEAD_ENDS = 150
"""In the shortest runs."""

_FADING = 0.9
"""What each run leaves of the blame from earlier ones."""

_SHARE_OF_ALL_BLAME = 0.7
_NOISE = 0.3
_BLAME_OF_ANY_SECTION = 0.001
"""Before the first dead end, this puts long lives first."""

_AMBITIONS = 1, 2, 1, 4, 1, 16
"""In turn, a run tries to close the gap to the bound, or this fraction of it."""


def shrink(items: Sequence[Item], offsets: Sequence[int], bound: int, steps: int) -> list[int]:
    """A packing that is no larger than `offsets`. It stops at `bound`, which none is under, or after `steps`."""
    offsets, searches = list(offsets), list[tuple[int, int, _PieceSearch]]()
    for piece in cut_into_pieces(items, offsets):
        top = max(offsets[index] + items[index].size for index in piece.indices)
        if len(piece.indices) > _MAX_ITEMS:
            bound = max(bound, top)
        elif top > bound:
            searches.append((-top, len(searches), _PieceSearch(piece, items)))
    heapify(searches)
    # Every offset is a multiple of this, so no target between two multiples is worth a run.
    unit = gcd(*(item.size for item in items), *(item.alignment for item in items if item.size % item.alignment))
    while searches and (top := -searches[0][0]) > bound and steps > 0:
        _, number, search = searches[0]
        target = max(top - align_up(max((top - bound) // search.ambition, 1), unit), bound)
        run, outcome = search.run(target, steps)
        steps -= run.steps
        if outcome:
            heapreplace(searches, (-search.adopt(run, offsets), number, search))
        elif outcome is not None:  # No packing of this piece is that low.
            bound = target + unit
    return offsets


class _PieceSearch:
    def __init__(self, piece: Piece, items: Sequence[Item]) -> None:
        self._piece = piece
        self._items = in_sections([items[index] for index in piece.indices])
        self._blame = [0.0] * (max(item.last for item in self._items) + 1)
        """For each section, its share of the dead ends of recent runs."""
        self._order: list[int] = []
        self._runs = 0
        # Only `random()` is promised to give the same numbers in every version of Python.
        self._random = Random(0).random

    @property
    def ambition(self) -> int:
        return _AMBITIONS[self._runs % len(_AMBITIONS)]

    def run(self, target: int, max_steps: int) -> tuple[Backtracking, bool | None]:
        """Look for a packing that ends at `target` or lower."""
        self._runs += 1
        self._order = self._next_order()
        run = Backtracking([self._items[number] for number in self._order], target - self._piece.base)
        outcome = run.run(_DEAD_ENDS * _luby(self._runs // len(_AMBITIONS) + 1), max_steps)
        self._blame = [blame * _FADING for blame in self._blame]
        for section in run.overflows:
            self._blame[section] += 1 / len(run.overflows)
        return run, outcome

    def adopt(self, run: Backtracking, offsets: list[int]) -> int:
        """Take over the packing of the last run. Returns the piece's new top."""
        indices, base = self._piece
        for number, offset in zip(self._order, run.offsets, strict=True):
            offsets[indices[number]] = base + offset
        return base + extent([self._items[number] for number in self._order], run.offsets)

    def _next_order(self) -> list[int]:
        """No one rule suits all problems, so each run draws one."""
        blame, random = self._blame, self._random
        before = list(accumulate((share + _BLAME_OF_ANY_SECTION for share in blame), initial=0.0))

        def all_blame(item: Item) -> tuple[float, ...]:
            return ((before[item.last + 1] - before[item.first]) * (1 + _NOISE * random()),)

        def worst_blame(item: Item) -> tuple[float, ...]:
            area = (item.last - item.first + 1) * item.size
            return max(blame[item.first : item.last + 1]), area * (1 + random())

        ranks = list(map(all_blame if random() < _SHARE_OF_ALL_BLAME else worst_blame, self._items))
        return sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True)


def _luby(position: int) -> int:
    """1, 1, 2, 1, 1, 2, 4, 1, ...: runs of each length get an equal share of the work."""
    while position & (position + 1):
        position -= (1 << (position.bit_length() - 1)) - 1
    return (position + 1) // 2
