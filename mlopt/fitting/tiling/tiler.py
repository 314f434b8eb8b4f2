"""Tiles all blocks of a function to one budget of bytes."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

from mlopt.fitting.costs import work_of
from mlopt.fitting.estimate import BlockEstimate, Estimate, estimates_of
from mlopt.fitting.record import Loop
from mlopt.fitting.tiling.chains import Chain
from mlopt.fitting.tiling.cover import Choice, Coverer
from mlopt.fitting.tiling.loops import build_loops
from mlopt.fitting.tiling.trips import Schedule
from mlopt.ir import Operation

_PRECISION = 0.01
"""A budget that is lower by less than this share of the footprint is not worth more loops."""

_DEEPEST = 64
"""The search starts from low budgets, under which few chains have to be looked at."""


Choices = tuple[tuple[Choice, ...], ...]
"""The loops of each block, from the last to the first."""


class Tiling(NamedTuple):
    choices: Choices
    footprint: float
    """What it was chosen to stay within."""

    @property
    def has_halos(self) -> bool:
        return any(choice.has_halos for block in self.choices for choice in block)

    @property
    def tiles(self) -> float:
        """The most bytes that the tiles of one loop take."""
        return max((choice.bytes for block in self.choices for choice in block), default=0)


class Allowance(NamedTuple):
    """What tiling may add to a block, as a multiple of what the block has."""

    work: float = inf
    launches: float = inf
    halos: bool = True


class Tiler:
    def __init__(self, estimates: Sequence[BlockEstimate]) -> None:
        self._blocks = [(Coverer(estimate), around) for estimate, around in estimates]
        self.peak = max(coverer.estimate.peak + around for coverer, around in self._blocks)
        self.returned = max(coverer.estimate.returned for coverer, _ in self._blocks)

    def within(self, budget: float) -> Tiling | None:
        """The cheapest loops with which the temporaries need at most `budget` bytes, by the estimate."""
        return self._within(budget, Allowance(), evenly=True)

    def _within(self, budget: float, allowance: Allowance, evenly: bool) -> Tiling | None:
        choices = {}
        # The block with the least room is the likeliest to fail, which spares the search of the others.
        for coverer, around in sorted(self._blocks, key=lambda block: -block[1]):
            cover = coverer.cover(budget - around, allowance.halos, evenly)
            if cover is None or cover.work > allowance.work * (coverer.work or 1):
                return None
            if cover.launches > max(allowance.launches, 0) * (coverer.launches or 1):
                return None
            choices[coverer] = tuple(cover.choices())
        return Tiling(tuple(choices[coverer] for coverer, _ in self._blocks), budget + self.returned)

    def least(self, allowance: Allowance) -> Tiling:
        """For the lowest budget that can be met, found by bisection. Tiles that divide evenly halve a loop's code."""
        low, high, best = 0.0, float(self.peak), Tiling(((),) * len(self._blocks), self.peak + self.returned)
        while high - low > max(_PRECISION * (high + self.returned), 1):
            middle = sqrt(max(low, high / _DEEPEST) * high)
            if (tiling := self._within(middle, allowance, evenly=False)) is None:
                low = middle
            else:
                high, best = middle, tiling
        return (any(best.choices) and self._within(high, allowance, evenly=True)) or best


def apply_tiling(function: Operation, choices: Choices) -> list[Loop]:
    """`function` must be the one that `choices` were made for, or a copy. Returns the loops in order."""
    built: list[Loop] = []
    # A loop replaces only its own results, which no earlier step reads.
    for (estimate, _), loops in reversed(list(zip(estimates_of(function), choices, strict=True))):
        coverer = Coverer(estimate)
        for choice in loops:
            chain = coverer.chain_of(choice)
            schedule = Schedule(chain, choice.size)
            built.append(_described(chain, schedule, choice.size, estimate))
            build_loops(chain, schedule)
    return built[::-1]


def _described(chain: Chain, schedule: Schedule, size: int, estimate: Estimate) -> Loop:
    sizes, cut = estimate.graph.bytes, chain.cut
    inner = [it for step in chain.tiled for it in step.op.results if it not in chain.outputs and step.op is not cut.op]
    return Loop(
        first=next(reversed(chain.tiled)).op.loc,
        last=cut.op.loc,
        ops=len(chain.tiled),
        type=cut.op.results[0].type,
        dim=None if cut.accumulates else cut.dims[0],
        extent=cut.extent,
        size=size,
        largest=max((sizes[value] for value in inner), default=0),
        carried=sum(sizes[it] // it.shape[dim] * rows for it, (dim, rows) in schedule.carried.items()),
        work=sum(
            work_of(step.op) * max(sum(len(trip[step]) for trip in schedule.intervals) - it.extent, 0) // it.extent
            for step, it in chain.tiled.items()
        ),
    )
