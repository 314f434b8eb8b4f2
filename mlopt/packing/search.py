"""A bounded search over the orders in which `first_fit` takes the items.

Nothing is lost by searching orders alone: taken by their offsets in a best packing, no item lands higher than there.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random

from mlopt.packing.greedy import Interference, first_fit
from mlopt.packing.problem import Item, extent

_GREEDY_KEYS: tuple[Callable[[Item], tuple[int, int]], ...] = (
    lambda item: (-item.size, item.first),
    lambda item: (item.first - item.last, -item.size),
    lambda item: (-item.size * (item.last - item.first + 1), item.first),
    lambda item: (-item.last, item.first),
)
"""Largest first, longest-lived first, the two combined, and last to die first."""


def search(items: Sequence[Item], interference: Interference, goal: int, max_tries: int) -> list[int]:
    """The first packing found that fits in `goal` bytes, or else the smallest one tried."""
    best: list[int] = []
    for offsets in islice(_tries(items, interference, goal), max_tries):
        if not best or extent(items, offsets) < extent(items, best):
            best = offsets
            if extent(items, best) <= goal:
                break
    return best


def _tries(items: Sequence[Item], interference: Interference, goal: int) -> Iterator[list[int]]:
    """The greedy packings, and then without end, ones in which the items that stuck out have an earlier turn."""
    greedy = []
    for key in _GREEDY_KEYS:
        order = sorted(range(len(items)), key=list(map(key, items)).__getitem__)
        yield (offsets := first_fit(items, interference, order))
        greedy.append((extent(items, offsets), order, offsets))
    _, order, offsets = min(greedy)
    turns = [0.0] * len(items)
    for turn, index in enumerate(order):
        turns[index] = turn
    # Only `random()` is promised to give the same numbers in every version of Python.
    random = Random(0).random
    while True:
        for index, item in enumerate(items):
            if offsets[index] + item.size > goal:
                ahead = [turns[other] for other in interference[index] if turns[other] < turns[index]]
                turns[index] = ahead[int(random() * len(ahead))] - random() if ahead else turns[index]
        yield (offsets := first_fit(items, interference, sorted(range(len(items)), key=turns.__getitem__)))
