"""Chooses the loops of a block: for a budget of bytes, those that add the least arithmetic, and then the fewest ops.

Each step either runs whole or lies in exactly one chain, and what is live between two steps does not depend on the
choices around them. So the best cover of the first steps extends to a best cover of all, by dynamic programming.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from mlopt.dialects.linalg.ops import StructuredOp
from mlopt.fitting.costs import launches_of, work_of
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.tiling.chains import MAX_LENGTH, Chain
from mlopt.fitting.tiling.repeats import Repeats
from mlopt.fitting.tiling.routes import Routes

_TRIPS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_MAX_LAG = 3
"""In tiles. Each tile of lag peels two trips off the loop, so this bounds the code."""

_MAX_REWORK = 0.1
"""The share of the block's arithmetic that one trip may repeat."""

_LONG_CHAIN = 32
"""A chain of so many steps grows on only while it holds tensors that a longer one might do without."""

_NEARLY = 0.8
"""A size that divides the extent is preferred down to this share, since it leaves no last tile to peel."""

_WORTH_DIVIDING = 0.6
"""The same, once the budget is known and if there are launches to spare."""


class Choice(NamedTuple):
    """A loop, by numbers alone, so that it can be built in any copy of the block."""

    start: int
    end: int
    axis: int
    """Among the cuts of the last step."""
    carries: bool
    has_halos: bool
    size: int
    bytes: float
    """Of the largest tiles that fit."""


class Cover(NamedTuple):
    work: float
    launches: int
    """Both beyond those of the block as it is."""
    last: Choice | None = None
    earlier: "Cover | None" = None

    def choices(self) -> Iterator[Choice]:
        """From the last to the first."""
        cover: Cover | None = self
        while cover and cover.last:
            yield cover.last
            cover = cover.earlier


class _Candidate(NamedTuple):
    """A chain, apart from where it ends."""

    reach: int
    """From its start to its end."""
    axis: int
    carries: bool
    has_halos: bool
    least: float
    """The bytes that it needs with the smallest tiles."""
    slope: float
    constant: int
    sizes: tuple[int, ...]
    extent: int
    rework: float
    launches: int

    def after(self, earlier: Cover, end: int, budget: float, evenly: bool) -> Cover:
        """With the largest tiles that fit. If `evenly`, slightly smaller ones may do, which leave no tile to peel."""
        fitting = bisect_right(self.sizes, (budget - self.constant) / self.slope) if self.slope else len(self.sizes)
        size = largest = self.sizes[max(fitting - 1, 0)]
        if evenly and not self.has_halos:
            size = _dividing(self.extent, self.sizes, largest)
        more = ceil(self.extent / size) - 1
        choice = Choice(end - self.reach, end, self.axis, self.carries, self.has_halos, size, largest * self.slope)
        return Cover(earlier.work + more * self.rework, earlier.launches + more * self.launches, choice, earlier)


class Coverer:
    def __init__(self, estimate: Estimate) -> None:
        self.estimate = estimate
        self.work = sum(work_of(step.op) for step in estimate.steps)
        self.launches = sum(launches_of(step.op) for step in estimate.steps)
        self._routes = Routes(estimate.graph)
        self._ending_at = cache(self._candidates)

    def cover(self, budget: float, halos: bool, evenly: bool) -> Cover | None:
        """None if some step cannot be brought within the budget."""
        during, after = self.estimate.during, self.estimate.after
        best: list[Cover | None] = [Cover(0, 0)]
        last_over = last_reached = -MAX_LENGTH
        for end, live in enumerate(during):
            last_over = end if live > budget else last_over
            last_reached = end if best[end] else last_reached
            if end - last_reached > MAX_LENGTH:
                return None
            found = best[end] if live <= budget else None
            if after[end] <= budget and end - last_over < MAX_LENGTH and (found is None or found.launches):
                for candidate in self._ending_at(end):
                    if candidate.least > budget or (start := end - candidate.reach) > last_over:
                        continue
                    if (earlier := best[start]) and (halos or not candidate.has_halos):
                        cover = candidate.after(earlier, end, budget, evenly)
                        found = cover if found is None or cover[:2] < found[:2] else found
            best.append(found)
        return best[-1]

    def chain_of(self, choice: Choice) -> Chain:
        cut = list(self._routes.cuts_of(self.estimate.steps[choice.end]))[choice.axis]
        chain = Chain(self.estimate, self._routes, choice.end, cut, choice.carries)
        next(start for start in chain.grow() if start == choice.start)
        return chain

    @cached_property
    def _repeats(self) -> Repeats[list[_Candidate]]:
        return Repeats(self.estimate)

    def _candidates(self, end: int) -> list[_Candidate]:
        """They depend on the steps that their chains reach, and on one more at each side."""
        if (found := self._repeats.find(end + 1)) is not None:
            return found
        found, reached = [], end
        goes_on, with_halos = self._goes_on_in_place(end), set[int]()
        for axis, cut in enumerate(self._routes.cuts_of(self.estimate.steps[end])):
            # The columns of a square image are no better than its rows.
            if cut.accumulates or not (goes_on or cut.extent in with_halos):
                for carries in (True, False):
                    found += self._along(chain := Chain(self.estimate, self._routes, end, cut, carries), axis)
                    reached = min(reached, chain.reached)
                    if not chain.has_halo:
                        break
                    with_halos.add(cut.extent)
        self._repeats.add(reached - 1, end + 1, found)
        return found

    def _goes_on_in_place(self, end: int) -> bool:
        """Whether the next step only updates the result of this one, so that a chain might as well end there."""
        this, following = self.estimate.steps[end], self.estimate.steps[min(end + 1, len(self.estimate.steps) - 1)]
        is_elementwise = (
            isinstance(following.op, StructuredOp) and following.op.is_parallel and not following.has_effects
        )
        return is_elementwise and [self.estimate.taken.get(it) for it in following.op.results] == list(this.op.results)

    def _along(self, chain: Chain, axis: int) -> Iterator[_Candidate]:
        """Each length of the chain at which tiles can need less than the steps do whole."""
        during, extent = self.estimate.during, chain.cut.extent
        peaks = list(accumulate(reversed(during[max(chain.end - MAX_LENGTH, 0) : chain.end + 1]), max))
        for start in chain.grow():
            sizes = _sizes(extent, chain.granule, ceil(chain.lag / _MAX_LAG))
            if not sizes or chain.rework > self.work * _MAX_REWORK:
                return
            slope, constant = chain.bytes_in_loop()
            least = max(slope * sizes[0] + constant, chain.bytes_before_loop())
            if least < peaks[chain.end - start] and (chain.carries or chain.has_halo):
                form = chain.end - start, axis, chain.carries, chain.has_halo
                yield _Candidate(*form, least, slope, constant, sizes, extent, chain.rework, chain.launches)
                if self._is_long_enough(chain, start, constant):
                    return

    def _is_long_enough(self, chain: Chain, start: int, held: int) -> bool:
        """If its loop holds only what outlives it, the steps before it lose little in a loop of their own."""
        if len(chain.tiled) < _LONG_CHAIN or start == 0 or self._goes_on_in_place(start - 1):
            return False
        after = self.estimate.after
        return max(held, after[start - 1]) <= after[chain.end]


@cache
def _sizes(extent: int, granule: int, least: int) -> tuple[int, ...]:
    """The sizes of tile that are worth a try, rising."""
    units, sizes = ceil(extent / granule), set()
    for trips in _TRIPS:
        most = ceil(units / trips)
        fewer = range(trips, int(trips / _NEARLY) + 1)
        sizes.add(granule * next((units // count for count in fewer if units % count == 0), most))
    return tuple(sorted(size for size in sizes if least <= size < extent))


@cache
def _dividing(extent: int, sizes: tuple[int, ...], most: int) -> int:
    return max((size for size in sizes if most * _WORTH_DIVIDING <= size <= most and extent % size == 0), default=most)
