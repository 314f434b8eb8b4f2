"""python -m benchmarks.packing prints how close each effort gets on problems that are known to fit in `CAPACITY`."""

import sys
import time
from random import Random
from statistics import geometric_mean

from mlopt.packing import Effort, Item, extent, find_fault, pack

CAPACITY = 1 << 20
_UNIT = 1024
_DURATION = 1000

_COUNTS = 150, 300, 450
_SPARES = 0.0, 0.1
_SEEDS = 0, 1
_EFFORTS: tuple[Effort, ...] = "normal", "high"
_MAX_RATIO, _MAX_SECONDS = 1.05, 60


def cut_rectangle(count: int, seed: int, spare: float = 0.0) -> list[Item]:
    """Cut time by address into `count` rectangles at random, and leave out the share `spare` of them."""
    random = Random(seed).random
    rectangles = [(0, _DURATION, CAPACITY // _UNIT)]
    while len(rectangles) < count:
        start, stop, size = rectangles[chosen := int(random() * len(rectangles))]
        if random() < 0.5 and stop - start > 1:
            middle = start + 1 + int(random() * (stop - start - 1))
            rectangles[chosen : chosen + 1] = (start, middle, size), (middle, stop, size)
        elif size > 1:
            lower = 1 + int(random() * (size - 1))
            rectangles[chosen : chosen + 1] = (start, stop, lower), (start, stop, size - lower)
    kept = (Item(start, stop - 1, size * _UNIT, 64) for start, stop, size in rectangles if random() >= spare)
    return sorted(kept, key=lambda _: random())


def _measure(items: list[Item], effort: Effort) -> tuple[float, float]:
    """The arena over the capacity, and the CPU time."""
    start = time.process_time()
    offsets = pack(items, effort)
    seconds, size = time.process_time() - start, extent(items, offsets)
    if fault := find_fault(items, offsets, size):
        sys.exit(fault)
    return size / CAPACITY, seconds


def main() -> None:
    print(f"| Rectangles | Left out | {' | '.join(_EFFORTS)} |\n|---|---|---|---|")
    is_met = True
    for count in _COUNTS:
        for spare in _SPARES:
            problems, cells = [cut_rectangle(count, seed, spare) for seed in _SEEDS], []
            for effort in _EFFORTS:
                ratios, seconds = zip(*(_measure(items, effort) for items in problems), strict=True)
                cells.append(f"{geometric_mean(ratios):.3f}x, {max(seconds):.1f} s")
                is_met &= effort != "high" or (geometric_mean(ratios) <= _MAX_RATIO and max(seconds) <= _MAX_SECONDS)
            print(f"| {count} | {spare:.0%} | {' | '.join(cells)} |", flush=True)
    sys.exit(0 if is_met else f"effort=high is over {_MAX_RATIO}x or {_MAX_SECONDS} s")


if __name__ == "__main__":
    main()
