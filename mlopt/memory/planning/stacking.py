"""Offsets for buffers whose sizes are formulas.

Invariant: the buffers have one order, and each starts above the end of every earlier one that it is live with. So
they never overlap, whatever the sizes are. The order decides only how tight the arena is, and is chosen at sample
sizes: small, large, and with a batch of one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import add

from mlopt.analysis.symbolic import Formula, Parameter, value_at
from mlopt.analysis.symbolic.operators import ZERO, align_up, grouped, maximum
from mlopt.packing import Item, peak_of
from mlopt.packing.greedy import Interference, find_interference, sweep

_SAMPLES = [(size, batch) for size in (1, 16, 128, 1024, 8192) for batch in (1, size)]
"""The size of most dimensions, and that of the first of each argument."""

_CLOSE_ENOUGH = 1.02
_MAX_PAIRS_PER_ITEM = 50
_MAX_PUSHES_PER_ITEM = 200
_MAX_TERMS = 8
_RESOLUTION = 2**20

_Heights = tuple[float, ...]
"""Bytes at each sample, as a share of the peak there."""


def stack(items: Sequence[Item], sizes: Sequence[Formula]) -> tuple[list[Formula], Formula]:
    """The offset of each item and the size of the arena. `sizes` stand for the sizes of the items."""
    granule = min(item.alignment for item in items)
    padded = {size: align_up(size, granule) for size in dict.fromkeys(sizes)}
    sizes = [padded[size] for size in sizes]
    offsets, ends = [ZERO] * len(items), [ZERO] * len(items)
    lid = Item(0, max(item.last for item in items), 0)
    *supports, (_, tops) = _supports([*items, lid], [*_choose_order(items, sizes), len(items)])
    for index, below in supports:
        highest = maximum(*(ends[other] for other in below)) if below[1:] else ends[below[0]] if below else ZERO
        offset = align_up(highest, items[index].alignment)
        offsets[index] = grouped(offset) if len(offset.terms) > _MAX_TERMS else offset
        ends[index] = offsets[index] + sizes[index]
    return offsets, maximum(*(ends[index] for index in tops))


def _supports(items: Sequence[Item], order: Sequence[int]) -> list[tuple[int, list[int]]]:
    """Each item in order, with those that it rests on: the topmost so far at each time of its life."""
    found, starts, tops = [], [-1], list[int | None]([None])
    for index in order:
        first, last = items[index].first, items[index].last
        left, right = bisect_right(starts, first) - 1, bisect_right(starts, last + 1)
        below = tops[left : bisect_right(starts, last)]
        found.append((index, [other for other in dict.fromkeys(below) if other is not None]))
        left = bisect_left(starts, first)
        starts[left:right], tops[left:right] = [first, last + 1], [index, tops[right - 1]]
    return found


def _choose_order(items: Sequence[Item], sizes: Sequence[Formula]) -> list[int]:
    by_time = sorted(range(len(items)), key=lambda index: items[index].first)
    items, heights = [items[index] for index in by_time], _sample(items, sizes)
    heights = [heights[index] for index in by_time]
    largest = [item._replace(size=1 + int(max(it) * _RESOLUTION)) for item, it in zip(items, heights, strict=True)]
    best = sorted(range(len(items)), key=sweep(largest).__getitem__)
    waste = _worst_height(items, heights, best)
    interference = find_interference(items, _MAX_PAIRS_PER_ITEM * len(items))
    priorities: list[Callable[[Item], tuple[int, ...]]] = [
        lambda it: (it.size, it.last - it.first),
        lambda it: (it.size * (it.last - it.first + 1),),
        lambda it: (it.last - it.first, it.size),
    ]
    for priority in priorities:
        if interference is None or waste <= _CLOSE_ENOUGH:
            break
        turns = sorted(range(len(items)), key=[priority(item) for item in largest].__getitem__, reverse=True)
        order = _Stack(heights, interference).order_after(turns)
        waste, best = min((waste, best), (_worst_height(items, heights, order), order))
    return [by_time[index] for index in best]


def _sample(items: Sequence[Item], sizes: Sequence[Formula]) -> list[_Heights]:
    distinct = list(dict.fromkeys(sizes))
    columns: dict[_Heights, None] = {}
    for scale, batch in _SAMPLES:

        def value_of(parameter: Parameter, scale: int = scale, batch: int = batch) -> int:
            return int(min(batch if parameter.dim == 0 else scale, parameter.range.high))

        values = {size: max(value_at(size, value_of), 1) for size in distinct}
        peak = peak_of(item._replace(size=values[size]) for item, size in zip(items, sizes, strict=True)).size
        columns[tuple(values[size] / peak for size in sizes)] = None
    return list(zip(*columns, strict=True))


def _worst_height(items: Sequence[Item], heights: Sequence[_Heights], order: Sequence[int]) -> float:
    ends, floor = dict[int, _Heights](), (0.0,) * len(heights[0])
    for index, below in _supports(items, order):
        ends[index] = _sum(tuple(map(max, floor, floor, *(ends[other] for other in below))), heights[index])
    return max(map(max, ends.values()))


class _Stack:
    """Inserts one item after another, at the level where the tallest column through it sticks out least."""

    def __init__(self, heights: Sequence[_Heights], interference: Interference) -> None:
        self._heights, self._interference = heights, interference
        self._floor = (0.0,) * len(heights[0])
        self._under: dict[int, _Heights] = {}
        self._over: dict[int, _Heights] = {}
        """For each item that is placed, the tallest column that it rests on, and the tallest that rests on it."""
        self._above: list[list[int]] = [[] for _ in heights]
        self._below: list[list[int]] = [[] for _ in heights]
        self._pushes = _MAX_PUSHES_PER_ITEM * len(heights)

    def order_after(self, turns: Sequence[int]) -> list[int]:
        for index in turns:
            self._insert(index)
        return sorted(turns, key=self._level)

    def _level(self, index: int) -> float:
        return sum(self._under[index])

    def _insert(self, index: int) -> None:
        heights, floor = self._heights, self._floor
        others = sorted((other for other in self._interference[index] if other in self._under), key=self._level)
        unders = list(accumulate((_sum(self._under[it], heights[it]) for it in others), _higher, initial=floor))
        overs = list(accumulate((_sum(self._over[it], heights[it]) for it in others[::-1]), _higher, initial=floor))

        def cost(level: int) -> tuple[float, float]:
            column = _sum(_sum(unders[level], heights[index]), overs[-1 - level])
            return round(sum(max(height - 1, 0) for height in column), 9), round(sum(column), 9)

        level = min(range(len(others) + 1), key=cost)
        self._under[index], self._over[index] = unders[level], overs[-1 - level]
        self._below[index], self._above[index] = others[:level], others[level:]
        for position, other in enumerate(others):
            (self._above if position < level else self._below)[other].append(index)
        self._push(index, self._under, self._above)
        self._push(index, self._over, self._below)

    def _push(self, start: int, columns: dict[int, _Heights], neighbours: list[list[int]]) -> None:
        """Once the work runs out, the columns go stale, which only makes the order worse."""
        pending = [start]
        while pending and self._pushes > 0:
            index = pending.pop()
            reach = _sum(columns[index], self._heights[index])
            self._pushes -= len(neighbours[index])
            for other in neighbours[index]:
                if (raised := _higher(columns[other], reach)) != columns[other]:
                    columns[other] = raised
                    pending.append(other)


def _sum(a: _Heights, b: _Heights) -> _Heights:
    return tuple(map(add, a, b))


def _higher(a: _Heights, b: _Heights) -> _Heights:
    return tuple(map(max, a, b))
