"""Finds the version of each function that needs the least memory, or the cheapest one within a limit.

Estimates propose, and the planner decides: a version is kept only after a copy of it has been bufferized and measured.
So the footprint never rises, and a limit that is accepted here is one that `--plan-memory` accepts.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.func.ops import FuncOp
from mlopt.fitting.drafts import Draft, DraftPlanner, Drafts, Footprint, Planner
from mlopt.fitting.fitter import Fitter, Goal
from mlopt.fitting.floor import footprint_floor
from mlopt.fitting.record import Changes, Cost, Fitting
from mlopt.ir import Operation
from mlopt.memory.planning.arenas import with_live_buffers

_MAX_CORRECTIONS = 4


class Outcome(NamedTuple):
    changes: Sequence[Changes] = ()
    """Of each function that could be fitted."""
    fittings: Sequence[Fitting] = ()
    unbounded: Sequence[FuncOp] = ()
    """The functions with dynamic sizes that the limit does not cover."""
    bufferized: Operation | None = None
    """What the planner's bufferization made of a copy of the fitted module."""


def fit_memory(module: Operation, goal: Goal, planner: Planner, compares: bool = False) -> Outcome:
    """Leaves the module as it was if the limit cannot be met. Only with `compares` are there `fittings`."""
    written = tuple(Draft(function, Changes()) for function in module.find_all(FuncOp) if not function.is_declaration)
    if not (chosen := written):
        return Outcome()
    try:
        search = _Search(written, goal, DraftPlanner(module, planner))
        chosen = search.least() if goal.limit is None else search.within(goal.limit)
        outcome = search.describe(chosen, compares)
    finally:
        for draft in chosen:
            draft.install()
    _order_uses_as_in_a_copy(module)
    return outcome


def _order_uses_as_in_a_copy(module: Operation) -> None:
    """Rewrites visit users in this order. So later passes do to the module just what they did to its copy."""
    for op in module.walk():
        for use in op.operand_uses:
            use.set(use.value)
        if op.successors:
            op.set_successors(op.successors)


class _Search:
    def __init__(self, written: Drafts, goal: Goal, planner: DraftPlanner) -> None:
        self._written, self._goal, self._planner = written, goal, planner
        self._fitters = [Fitter(draft, goal) for draft in written]
        self._fused = tuple(fitter.fused for fitter in self._fitters)
        self._compared = [written]
        """The versions among which the choice was made."""

    def least(self) -> Drafts:
        """What goes beyond fusing stays only where it pays."""
        least = tuple(fitter.least for fitter in self._fitters)
        self._compared = [least]
        if self._wins_at_its_ceilings(least):
            return least
        if not self._surely_beats_written(least):
            self._compared = [least, self._written]
        if not self._seems_to_beat_fused(least):
            self._compared = [self._fused, *reversed(self._compared)]
        return self._planner.lowest(*self._compared)

    def _wins_at_its_ceilings(self, drafts: Drafts) -> bool:
        """Where the saving is clear, nothing needs to be planned."""
        if (ceilings := self._planner.ceilings(drafts)) is None:
            return False
        rows = zip(drafts, self._fused, ceilings, self._floors, strict=True)
        return all(most < floor and (new is fused or most < fused.estimate) for new, fused, most, floor in rows)

    def _surely_beats_written(self, drafts: Drafts) -> bool:
        """This saves planning the written form, which takes as long as the user's own pipeline."""
        rows = zip(self._written, self._floors, self._planner.sizes(drafts), strict=True)
        return self._planner.can_plan(drafts) and all(
            size < (floor if is_planned else old.estimate) for old, floor, ((size,), is_planned) in rows
        )

    def _seems_to_beat_fused(self, drafts: Drafts) -> bool:
        """By its estimate, which saves planning it too."""
        rows = zip(drafts, self._fused, self._planner.sizes(*self._compared), strict=True)
        return all(draft is fused or new < min([*old, fused.estimate]) for draft, fused, ((new, *old), _) in rows)

    @cached_property
    def _floors(self) -> list[int]:
        return [footprint_floor(draft.install()) for draft in self._written]

    def within(self, limit: int) -> Drafts:
        for drafts in self._attempts(limit):
            if self._largest(drafts).bytes <= limit:
                self._compared = [drafts]
                return drafts
        # Only versions that do not depend on the limit count, so that the figure in the error holds as a limit.
        versions = self._planner.lowest(self._fused, self._written), *self._smallest()
        raise _over_limit(min(map(self._largest, versions), key=lambda it: it.bytes), limit, self._goal)

    def _largest(self, drafts: Drafts) -> Footprint:
        return max(self._planner.footprints(drafts), key=lambda it: it.bytes)

    def _attempts(self, limit: int) -> Iterator[Drafts]:
        """From the cheapest to the smallest. Each budget makes up for the bytes by which the last one missed."""
        yield (drafts := self._planner.lowest(self._fused, self._written))
        for round in range(_MAX_CORRECTIONS if self._goal.tiles else 0):
            excesses = ((found.bytes - limit) << round for found in self._planner.footprints(drafts))
            rows = zip(self._fitters, drafts, excesses, strict=True)
            tighter = tuple(it.tightened(limit, excess) if excess > 0 else old for it, old, excess in rows)
            if self._planner.can_plan(tighter):
                yield (drafts := tighter)
        # A caller may need its callees to shrink, though they fit.
        yield from self._smallest()

    def _smallest(self) -> Iterator[Drafts]:
        yield from filter(self._planner.can_plan, [tuple(fitter.least for fitter in self._fitters)])
        yield from filter(self._planner.can_plan, [tuple(fitter.least_at_any_cost for fitter in self._fitters)])

    def describe(self, chosen: Drafts, compares: bool) -> Outcome:
        changes = [draft.changes for fitter, draft in zip(self._fitters, chosen, strict=True) if fitter.applies]
        fittings = list(self._fittings(chosen)) if compares else []
        unbounded = []
        if self._goal.limit is not None:
            rows = zip(chosen, self._planner.footprints(chosen), strict=True)
            unbounded = [draft.function for draft, footprint in rows if not footprint.is_complete]
        return Outcome(changes, fittings, unbounded, self._planner.bufferized(chosen))

    def _fittings(self, chosen: Drafts) -> Iterator[Fitting]:
        versions = [*self._compared, self._written]
        rows = zip(self._fitters, chosen, zip(*versions, strict=True), self._planner.sizes(*versions), strict=True)
        for fitter, draft, drafts, (sizes, is_planned) in rows:
            if fitter.applies:
                before, after = Cost(sizes[-1], fitter.written.work), Cost(sizes[drafts.index(draft)], draft.work)
                yield Fitting(draft.function, draft.changes, before, after, is_planned)


def _over_limit(least: Footprint, limit: int, goal: Goal) -> DiagnosticError:
    function, (_, live) = least.account.function, least.account.peak(at_sample=least.is_complete)
    error = function.loc.error(
        f"@{function.sym_name} does not fit in {limit} bytes: the least footprint found is {least.bytes} bytes"
    )
    with_live_buffers(
        error, [(it.size.at_bounds or it.size.factor, f"'{it.type}'" if it.type else "a call", it.loc) for it in live]
    )
    return error if goal.tiles else error.hint("tiling is off, and may get lower")
