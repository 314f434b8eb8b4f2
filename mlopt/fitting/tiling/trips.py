"""What each trip of a chain's loop computes, exactly.

In every trip, each operand's interval lies within what its step computed in this trip or has carried over. With
carried halos, a step computes each position once, in order, and runs just as far ahead as its readers need. The first
trips then only fill the pipeline, and the last ones drain it.

A trip is a *script*, whose sizes and places are relative, and a list of absolute positions. Trips with equal scripts
and evenly spaced positions are the same code, and become one loop.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from mlopt.fitting.graph import Step, is_blank
from mlopt.fitting.tiling.chains import Chain
from mlopt.fitting.tiling.cuts import AnyCut, Link
from mlopt.fitting.tiling.routes import Route
from mlopt.ir import Value


class Outer(NamedTuple):
    """An interval of a tensor that exists whole. `at` indexes the trip's positions."""

    value: Value
    dim: int
    at: int
    size: int


class Inner(NamedTuple):
    """An interval of the window that this trip has of a tiled value."""

    value: Value
    dim: int
    start: int
    size: int


class Computed(NamedTuple):
    cut: AnyCut
    at: int
    size: int
    operands: "tuple[Part | Value | None, ...]"
    """A value stands for all of itself, and None for nothing."""
    leads: tuple[int, ...]


Part = Outer | Inner | Computed


class Halo(NamedTuple):
    """The window of `value` starts with `reused` carried positions, and its last `kept` ones are carried on."""

    value: Value
    dim: int
    reused: int
    kept: int


class Statement(NamedTuple):
    computed: Computed | None
    halos: tuple[Halo, ...]


class Trip(NamedTuple):
    script: tuple[Statement, ...]
    positions: list[int]


class Run(NamedTuple):
    """So many `trips` like `first`, whose positions advance by `strides`."""

    first: Trip
    strides: Sequence[int]
    trips: int


class Schedule:
    def __init__(self, chain: Chain, size: int) -> None:
        self._chain = chain
        self._routes = {step: chain.routes.reads_of(step, cut).routes for step, cut in chain.tiled.items()}
        self._readers: defaultdict[Value, list[tuple[Step, Route]]] = defaultdict(list)
        for step, routes in self._routes.items():
            for route in routes:
                self._readers[route.source].append((step, route))
        self._producer: dict[Value, Step] = {result: step for step in chain.tiled for result in step.op.results}
        extent = chain.cut.extent
        self._total = self._needed(range(extent), with_outputs=True)
        if chain.carries:
            self.intervals = list(self._advancing(range(size - ceil(chain.lag / size) * size, extent, size)))
        else:
            self.intervals = [self._needed(range(at, min(at + size, extent))) for at in range(0, extent, size)]
        """For each trip, what each step computes."""
        self.overwritten = {new: old for new, old in chain.overwritten().items() if self._is_read_ahead(old, new)}
        self.carried: dict[Value, tuple[int, int]] = {}
        """For each value with a carried halo, its dimension and its largest size."""
        self._held: dict[Value, range] = {}
        self.runs = _runs([trip for each in self.intervals if (trip := self._trip(each)).script])

    def _needed(self, tile: range, with_outputs: bool = False) -> dict[Step, range]:
        """What each step must compute for this tile of the last."""
        found: dict[Step, range] = {}
        for step, cut in self._chain.tiled.items():
            if with_outputs and any(result in self._chain.outputs for result in step.op.results):
                found[step] = range(cut.extent)
            else:
                found[step] = _hull(
                    [_read(found[it], route) for it, route in self._readers_of(step)] if found else [tile]
                )
        return found

    def _readers_of(self, step: Step) -> list[tuple[Step, Route]]:
        return [reader for result in step.op.results for reader in self._readers[result]]

    def _advancing(self, frontiers: range) -> Iterator[dict[Step, range]]:
        """A frontier may lie outside its tensor, which is what makes the steps start and end one after another."""
        done = {step: total.start for step, total in self._total.items()}
        for frontier in frontiers:
            ahead: dict[Step, int] = {}
            for step in self._chain.tiled:
                stops = (_stop(ahead[reader], route.links) for reader, route in self._readers_of(step))
                ahead[step] = max(stops, default=frontier)
            before, done = done, {it: max(min(ahead[it], total.stop), done[it]) for it, total in self._total.items()}
            yield {step: range(before[step], done[step]) for step in done}
        yield {step: range(done[step], total.stop) for step, total in self._total.items()}

    def _is_read_ahead(self, old: Value, new: Value) -> bool:
        """Whether no trip reads a part of `old` that an earlier one has computed of `new`."""
        step, written = self._producer[new], 0
        for trip in self.intervals:
            for reader, route in self._readers[old]:
                read = _read(trip[reader], route)
                if route.dim != self._chain.outputs[new].dim or (read and read.start < written):
                    return False
            written = max(written, trip[step].stop)
        return True

    def _trip(self, intervals: dict[Step, range]) -> Trip:
        script, positions, windows = [], list[int](), dict[Value, range]()
        for step, cut in reversed(self._chain.tiled.items()):
            new, halos = intervals[step], []
            computed = self._computed(cut, new, self._routes[step], windows, positions) if new else None
            for result, dim in zip(step.op.results, cut.dims, strict=False):
                old = self._held.get(result, range(0))
                windows[result] = window = range(old.start, max(old.stop, new.stop)) if old else new
                if new and self._chain.carries:
                    self._held[result] = self._still_needed(result, window, intervals)
                kept = len(self._held.get(result, ())) if new else 0
                if kept:
                    self.carried[result] = dim, max(kept, self.carried.get(result, (dim, 0))[1])
                if old or kept:
                    halos.append(Halo(result, dim, len(old), kept))
            if computed or halos:
                script.append(Statement(computed, tuple(halos)))
        return Trip(tuple(script), positions)

    def _still_needed(self, value: Value, window: range, intervals: dict[Step, range]) -> range:
        rests = (_read(range(intervals[it].stop, self._total[it].stop), route) for it, route in self._readers[value])
        return range(max(min((rest.start for rest in rests if rest), default=window.stop), window.start), window.stop)

    def _computed(
        self, cut: AnyCut, tile: range, routes: Sequence[Route], windows: dict[Value, range], positions: list[int]
    ) -> Computed:
        operands: list[Part | Value | None] = list(cut.op.operands)
        leads, by_operand = [0] * len(operands), {route.operand: route for route in routes}
        positions.append(tile.start)
        at = len(positions) - 1
        for index, (value, link) in enumerate(zip(cut.op.operands, cut.links, strict=True)):
            if link:
                needed = link.needs(tile, value)
                leads[index] = link.lead(tile.start, needed.start) if needed else 0
                route = by_operand.get(index)
                operands[index] = self._part(value, link, needed, route, windows, positions) if needed else None
        return Computed(cut, at, len(tile), tuple(operands), tuple(leads))

    def _part(
        self,
        value: Value,
        link: Link,
        needed: range,
        route: Route | None,
        windows: dict[Value, range],
        positions: list[int],
    ) -> Part:
        """A view is made again in the trip only if its source changes from trip to trip."""
        if route and route.views and (route.source in self._producer or route.source in self.overwritten.values()):
            rest = Route(0, route.source, route.views[1:], route.links[1:])
            return self._computed(route.views[0], needed, [rest], windows, positions)
        if value in windows:
            return Inner(value, link.dim, needed.start - windows[value].start, len(needed))
        if route and is_blank(route.source):
            needed = range(len(needed))
        positions.append(needed.start)
        return Outer(value, link.dim, len(positions) - 1, len(needed))


def _read(tile: range, route: Route) -> range:
    """What `tile` needs of the route's source."""
    for link, value in zip(route.links, [*(view.op.results[0] for view in route.views), route.source], strict=True):
        tile = link.needs(tile, value) if tile else tile
    return tile


def _stop(position: int, links: Sequence[Link]) -> int:
    for link in links:
        position = link.stop(position)
    return position


def _hull(intervals: Sequence[range]) -> range:
    filled = [interval for interval in intervals if interval] or [range(0)]
    return range(min(it.start for it in filled), max(it.stop for it in filled))


def _runs(trips: Sequence[Trip]) -> list[Run]:
    runs: list[Run] = []
    for previous, trip in zip([None, *trips], trips, strict=False):
        if previous and previous.script == trip.script:
            run, strides = runs[-1], [new - old for new, old in zip(trip.positions, previous.positions, strict=True)]
            if run.trips == 1 or strides == run.strides:
                runs[-1] = Run(run.first, strides, run.trips + 1)
                continue
        runs.append(Run(trip, [0] * len(trip.positions), 1))
    return runs
