"""Grows a chain of steps that can run as one loop, backwards from its last step, and estimates the loop's memory.

The last step is cut into tiles. Each step before it is either

- *tiled*: all its readers in the chain need an interval along the same dimension, and it has a cut there; or
- *left whole*: it runs ahead of the loop, and so needs all of its own inputs.

So no whole step depends on a tiled one, and the loop only delays steps that have no effects. Where the intervals of
two tiles overlap, the overlap is a *halo*. It is either carried from one trip to the next or computed again.

Positions here are linear in the tile's, and ignore the borders. They serve the estimate; `trips` has the exact ones.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from mlopt.fitting.costs import work_of
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.graph import Step
from mlopt.fitting.tiling.cuts import AnyCut
from mlopt.fitting.tiling.routes import Route, Routes
from mlopt.interfaces import CallLike, RegionBranch
from mlopt.ir import Value

MAX_LENGTH = 160
_MAX_IDLE = 24
"""So many whole steps in a row end a chain."""

_WORTH_TILING = 4


class Window(NamedTuple):
    """For the tile `[start, stop)`, the interval `[start * scale + before, stop * scale + beyond)` along `dim`."""

    dim: int
    scale: int | Fraction
    before: int
    beyond: int

    @property
    def halo(self) -> int:
        return max(self.beyond - self.before, 0)


class _TileBytes:
    """The bytes of tiles at each tiled step, from the last to the first, as `slope * size + constant`."""

    def __init__(self) -> None:
        self.slopes: list[float] = []
        self.constants: list[int] = []

    def add_step(self) -> None:
        self.slopes.append(0)
        self.constants.append(0)

    def hold(self, until: int, slope: float, constant: int) -> None:
        """Count a tile from the newest step, which runs first, to step number `until`."""
        for index in range(until, len(self.slopes)):
            self.slopes[index] += slope
            self.constants[index] += constant


class Chain:
    """Ends in the step at time `end`, which is cut by `cut`. If it `carries` its halos, it computes nothing twice."""

    def __init__(self, estimate: Estimate, routes: Routes, end: int, cut: AnyCut, carries: bool) -> None:
        self.estimate, self.routes, self.end, self.cut, self.carries = estimate, routes, end, cut, carries
        self.tiled: dict[Step, AnyCut] = {}
        """From the last step to the first."""
        self.outputs: dict[Value, Window] = {}
        """The tiled values that later steps read."""
        self.reached = end
        """The time of the earliest step that it has looked at."""
        self.granule = 1
        """Tiles are alike only if their size is a multiple of this."""
        self.lag = 0.0
        """By how many positions the first tiled step runs ahead of the last."""
        self.launches = 0
        self.rework = 0.0
        """The arithmetic that each trip repeats."""
        self.has_halo = False
        self.carried = 0
        self._windows: dict[Value, Window] = {}
        self._wholes: set[Value] = set()
        self._open: set[Value] = set()
        """The values with a window whose steps are still to come."""
        self._last_reader: dict[Value, tuple[int, Step]] = {}
        self._takers: set[Step] = set()
        self._overwritten_early: set[Value] = set()
        """Arguments that a whole step updates in place. A tile that read one afterwards would force a copy."""
        self._inputs: dict[Value, int] = {}
        """What the loop reads, and nothing after it, with its bytes."""
        self._spent: dict[Value, int] = {}
        """What only the whole steps read."""
        self._tiles = _TileBytes()

    def grow(self) -> Iterator[int]:
        """Take in one more step after another. Stops at each tiled one, with its time."""
        steps, idle = self.estimate.steps, 0
        for time in range(self.end, max(self.end - MAX_LENGTH, -1), -1):
            self.reached, step = time, steps[time]
            if cut := self.cut if time == self.end else self._cut_for(step):
                if not self._overwritten_early.isdisjoint(step.inputs):
                    return
                self._tile(step, cut)
                idle = 0
                yield time
            elif (idle := idle + 1) > _MAX_IDLE or not self._leave_whole(step):
                return
            self._open.difference_update(step.op.results)
            if self._wholes.issuperset(self._open):
                return

    def _cut_for(self, step: Step) -> AnyCut | None:
        results = step.op.results
        wanted = [(result, self._windows[result]) for result in results if result in self._windows]
        if not wanted or step.has_effects or not self._wholes.isdisjoint(results):
            return None
        first, window = wanted[0]
        cut = self.routes.cut_along(first, window.dim)
        if cut is None or any((cut.dims[it.index], window.scale) != other[:2] for it, other in wanted):
            return None
        if any(other.halo * 2 >= cut.extent for _, other in wanted):
            return None
        return cut if not any(map(self._outlives, results)) or self._may_write_out(step, cut, window) else None

    def _outlives(self, value: Value) -> bool:
        return self.estimate.last_read[value] > self.end

    def _may_write_out(self, step: Step, cut: AnyCut, window: Window) -> bool:
        """A result that will exist whole anyway is tiled for the sake of the step's inputs."""
        sizes, estimate = self.estimate.graph.bytes, self.estimate
        own = sum(sizes[value] for value in step.inputs if not estimate.lender_of(value))
        is_covered = (self.cut.extent + 1) * window.scale + window.beyond >= cut.extent
        return self.carries and is_covered and own * _WORTH_TILING >= sizes[step.op.results[0]]

    def _leave_whole(self, step: Step) -> bool:
        """Fails on a step whose own memory is not known."""
        if isinstance(step.op, RegionBranch | CallLike):
            return False
        self._wholes.update(step.inputs)
        self._overwritten_early.update(self.estimate.taken[it] for it in step.op.results if self.estimate.lender_of(it))
        for value in step.inputs:
            if value not in self._inputs and self._dies_inside(value):
                self._spent[value] = self.estimate.bytes[value]
        return True

    def _dies_inside(self, value: Value) -> bool:
        return value in self.estimate.bytes and not self._outlives(value)

    def _tile(self, step: Step, cut: AnyCut) -> None:
        needed = [self._windows[it] for it in step.op.results if it in self._windows] or [Window(0, 1, 0, 0)]
        scale, beyond = needed[0].scale, max(it.beyond for it in needed)
        computed = Window(0, scale, beyond if self.carries else min(it.before for it in needed), beyond)
        self._tiles.add_step()
        for result, dim in zip(step.op.results, cut.dims, strict=False):
            own = self._windows.get(result, computed)
            self._hold(result, Window(dim, own.scale, own.before, beyond), cut.extent)
        self._read(step, cut, computed)
        self.tiled[step] = cut
        self.launches += self.routes.launches_of(step.op)
        self.granule = lcm(self.granule, scale.denominator)
        for link in cut.links:
            if link and link.group > 1:
                self.granule = lcm(self.granule, Fraction(scale * link.stride, link.group).denominator)
        self.lag = max(self.lag, float(max(abs(computed.before), abs(beyond)) / scale))
        if computed.halo:
            self.rework += work_of(step.op) * computed.halo / cut.extent

    def _hold(self, value: Value, window: Window, extent: int) -> None:
        """Count a tile of `value` from the newest step to its last reader, or to the end of the trip."""
        row, now = self.estimate.graph.bytes[value] // extent, len(self.tiled)
        slope, halo = float(row * window.scale), row * window.halo
        until, reader = self._last_reader.get(value, (now, None))
        if self._outlives(value) or value.op is self.cut.op:
            self.outputs[value], until = window, 0
        elif reader and not halo and reader not in self._takers and any(value is it for _, it in reader.reusable):
            self._takers.add(reader)
            until += 1
        self._tiles.hold(until, slope, halo)
        self.has_halo |= bool(halo)
        if halo and self.carries:
            self.carried += halo
            self._tiles.hold(now, slope, 0)  # The new rows, before they join the carried ones.
        self._inputs.pop(value, None)

    def _read(self, step: Step, cut: AnyCut, computed: Window) -> None:
        reads = self.routes.reads_of(step, cut)
        self._wholes.update(reads.wholes)
        for route in reads.stored:
            self._widen(route.source, _followed(computed, route))
            self._last_reader.setdefault(route.source, (len(self.tiled), step))
        for value in step.inputs:
            if not self._outlives(value) and value in self.estimate.bytes:
                self._inputs[value] = self.estimate.bytes[value]
                self._spent.pop(value, None)

    def _widen(self, value: Value, window: Window) -> None:
        old = self._windows.setdefault(value, window)
        if value in self.estimate.bytes:
            self._open.add(value)
        if old[:2] != window[:2]:
            self._wholes.add(value)
        elif old != window:
            self._windows[value] = old._replace(
                before=min(old.before, window.before), beyond=max(old.beyond, window.beyond)
            )

    def overwritten(self) -> dict[Value, Value]:
        """For an output, the input whose buffer it can take, since no trip reads what an earlier one has written."""
        estimate, pairs = self.estimate, dict[Value, Value]()
        for output, written in self.outputs.items():
            lender = estimate.lender_of(output)
            # The oldest comes first: it is likely to be the one that runs through all layers, and ends as the result.
            for value in (*reversed(self._inputs), *([lender] if lender else [])):
                if value.type is not output.type or estimate.lender_of(value) is not lender or value in self._wholes:
                    continue
                read = self._windows.get(value)
                if read and read[:2] == written[:2] and read.before >= written.beyond and value not in pairs.values():
                    pairs[output] = value
                    break
        return pairs

    def bytes_in_loop(self) -> tuple[float, int]:
        """The most that is live in a trip, as `slope * size + constant` for tiles of that size."""
        estimate, pairs = self.estimate, self.overwritten()
        held = estimate.after[self.end] + sum(self._inputs.values())
        held -= sum(estimate.bytes.get(value, 0) for value in pairs.values())
        held += sum(estimate.graph.bytes[it] for it in self.outputs if it not in pairs and estimate.lender_of(it))
        if self.cut.accumulates:
            held -= sum(self._inputs.get(estimate.taken.get(it, it), 0) for it in self.cut.op.results)
        return max(self._tiles.slopes), held + self.carried + max(self._tiles.constants)

    def bytes_before_loop(self) -> int:
        """A bound on what is live while the whole steps run."""
        made = self.cut.op.results if self.cut.accumulates else ()
        later = sum(self.estimate.bytes[value] for value in (*self.outputs, *made))
        return self.estimate.after[self.end] - later + sum(self._inputs.values()) + sum(self._spent.values())


def _followed(window: Window, route: Route) -> Window:
    _, scale, before, beyond = window
    for link in route.links:
        scale = scale * link.stride if link.group == 1 else Fraction(scale * link.stride, link.group)
        before, beyond = link.start(before), link.stop(beyond)
    return Window(route.dim, scale, before, beyond)
