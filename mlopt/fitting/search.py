"""Finds the version of each function that needs the least memory, or the cheapest one within a limit.

Estimates propose, and the planner decides: a version is kept only after a copy of it has been bufferized and planned.
So the footprint never rises, and a limit that is accepted here is one that `--plan-memory` accepts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from mlopt.convert.elementwise_to_linalg import convert_elementwise_ops
from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.func.ops import FuncOp
from mlopt.fitting.costs import launches_of, total, work_of
from mlopt.fitting.drafts import Draft, Drafts, Footprint, Planner, Scales
from mlopt.fitting.fuse import fuse_for_memory
from mlopt.fitting.recompute import recompute_for_memory
from mlopt.fitting.record import Changes, Fitting
from mlopt.fitting.reorder import reorder_for_memory
from mlopt.fitting.tiling.split import split_by_slices
from mlopt.fitting.tiling.tiler import Allowance, Tiler, Tiling, apply_tiling
from mlopt.ir import BaseMemRefType, Operation, TensorType

_MAX_LAUNCHES = 36
"""With no limit, the ops that run may grow to this multiple. Beyond it, tiles are too small to run well."""

_RECOMPUTED_SHARE = 0.1
"""Of the extra work, what recomputing whole tensors may take."""

_MAX_CORRECTIONS = 4
_MAX_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class Goal:
    fuses: bool = False
    reorders: bool = False
    tiles: bool = False
    limit: int | None = None
    extra_work: float = 0
    """As a share of the arithmetic."""


def fit_memory(module: Operation, goal: Goal, planner: Planner) -> list[Fitting]:
    """Leaves the module as it was if the limit cannot be met."""
    written = tuple(Draft(function, Changes()) for function in module.find_all(FuncOp) if not function.is_declaration)
    search, chosen = _Search(written, goal, Scales(module, planner)), written
    try:
        chosen = search.least() if goal.limit is None else search.within(goal.limit)
        return search.describe(chosen)
    finally:
        for draft in chosen:
            draft.install()


class _Search:
    def __init__(self, written: Drafts, goal: Goal, scales: Scales) -> None:
        self._written, self._goal, self._scales = written, goal, scales
        self._fittable = {it.function for it in written if _is_fittable(it.function)}
        self._launches = {it.function: total(launches_of, it.function) for it in written}
        self._tiler = cache(lambda draft: Tiler(draft.install()))
        self._split = cache(_split)
        self._fused = tuple(it.revised(self._fuse) if it.function in self._fittable else it for it in written)
        self._tried = [written]

    def least(self) -> Drafts:
        """Extra work stays only where it pays."""
        least = tuple(self._tiled_least(self._recomputed(draft), self._goal.extra_work) for draft in self._fused)
        self._tried.insert(0, least)
        rows = zip(least, self._fused, self._scales.sizes(least, self._written), strict=True)
        if any(draft is not fused and new >= min(old, fused.estimate) for draft, fused, ((new, old), _) in rows):
            self._tried = [self._fused, self._written, least]
        return self._scales.lowest(*self._tried)

    def within(self, limit: int) -> Drafts:
        self._tried.clear()
        for drafts in self._attempts(limit):
            self._tried.append(drafts)
            if self._largest(drafts).bytes <= limit:
                self._tried = [drafts, self._written]
                return drafts
        raise _over_limit(min(map(self._largest, self._tried), key=lambda it: it.bytes), limit, self._goal)

    def _attempts(self, limit: int) -> Iterator[Drafts]:
        """From the cheapest to the smallest. Each budget makes up for the bytes by which the last one missed."""
        yield (drafts := self._scales.lowest(self._fused, self._written))
        if self._goal.tiles:
            budgets: dict[Draft, int] = {}
            for round in range(_MAX_CORRECTIONS):
                rows = zip(drafts, self._fused, self._scales.footprints(drafts), strict=True)
                drafts = tuple(
                    self._tiled_lower(fused, limit, (found.bytes - limit) << round, budgets)
                    if found.bytes > limit
                    else it
                    for it, fused, found in rows
                )
                yield drafts
        # A caller may need its callees to shrink, though they fit.
        recomputed = tuple(map(self._recomputed, self._fused))
        yield tuple(self._tiled_least(draft, self._goal.extra_work) for draft in recomputed)
        yield tuple(self._tiled_least(draft, None) for draft in recomputed)

    def _largest(self, drafts: Drafts) -> Footprint:
        return max(self._scales.footprints(drafts), key=lambda it: it.bytes)

    def describe(self, chosen: Drafts) -> list[Fitting]:
        found = []
        rows = zip(chosen, self._written, zip(*self._tried, strict=True), self._scales.sizes(*self._tried), strict=True)
        for draft, written, drafts, (sizes, is_planned) in rows:
            if draft.function in self._fittable:
                before, after = (sizes[drafts.index(it)] for it in (written, draft))
                work = (total(work_of, it.install()) for it in (written, draft))
                found.append(Fitting(draft.function, draft.changes, before, after, is_planned, *work))
        return found

    # The steps

    def _fuse(self, function: FuncOp, changes: Changes) -> Changes:
        convert_elementwise_ops(function, keep_selects=True, empty_destinations=True)
        fused = fuse_for_memory(function) if self._goal.fuses else ()
        if self._goal.reorders:
            reorder_for_memory(function)
        return changes._replace(fused=tuple(fused))

    def _recomputed(self, draft: Draft) -> Draft:
        def recompute(function: FuncOp, changes: Changes) -> Changes:
            repeated = recompute_for_memory(function, self._goal.extra_work * _RECOMPUTED_SHARE)
            return changes._replace(recomputed=tuple(repeated))

        if not self._goal.reorders or draft.function not in self._fittable:
            return draft
        new = draft.revised(recompute)
        return new if new.changes.recomputed and new.estimate < draft.estimate else draft

    def _tiled_least(self, draft: Draft, extra_work: float | None) -> Draft:
        if not self._goal.tiles or draft.function not in self._fittable:
            return draft
        draft, allowance = self._split(draft), Allowance()
        if extra_work is not None:
            growth = _MAX_LAUNCHES * self._launches[draft.function] / (total(launches_of, draft.install()) or 1)
            allowance = Allowance(extra_work * (1 - 2 * _RECOMPUTED_SHARE * bool(draft.changes.recomputed)), growth - 1)
        return _tiled(draft, self._tiler(draft).least(allowance))

    def _tiled_lower(self, draft: Draft, limit: int, excess: int, budgets: dict[Draft, int]) -> Draft:
        if draft.function not in self._fittable:
            return draft
        tiler = self._tiler(split := self._split(draft))
        budgets[draft] = min(budgets.get(draft, tiler.peak) - excess, limit - tiler.returned)
        tiling = tiler.within(budgets[draft], Allowance())
        return self._tiled_least(draft, self._goal.extra_work) if tiling is None else _tiled(split, tiling)


def _split(draft: Draft) -> Draft:
    def split(function: FuncOp, changes: Changes) -> Changes:
        if tensors := split_by_slices(function):
            reorder_for_memory(function)
        return changes._replace(split=tuple(tensors))

    new = draft.revised(split)
    return new if new.changes.split and new.estimate <= draft.estimate else draft


def _tiled(draft: Draft, tiling: Tiling) -> Draft:
    if not any(tiling):
        return draft
    return draft.revised(lambda function, changes: changes._replace(loops=tuple(apply_tiling(function, tiling))))


def _is_fittable(function: FuncOp) -> bool:
    """A tensor that is made from a memref may change with it, so no read of it could move."""
    makers = [op for op in function.walk() if any(isinstance(type, TensorType) for type in op.result_types)]
    return bool(makers) and not any(isinstance(type, BaseMemRefType) for op in makers for type in op.operand_types)


def _over_limit(least: Footprint, limit: int, goal: Goal) -> DiagnosticError:
    function, (_, live) = least.account.function, least.account.peak()
    error = function.loc.error(
        f"@{function.sym_name} does not fit in {limit} bytes: the least footprint found is {least.bytes} bytes"
    )
    for buffer in live[:_MAX_LISTED]:
        what = f"'{buffer.type}'" if buffer.type else "a call"
        buffer.loc.hint(error, f"live at the peak: {buffer.size.factor} bytes of {what}")
    if rest := live[_MAX_LISTED:]:
        error.hint(f"and {len(rest)} more, of {sum(buffer.size.factor for buffer in rest)} bytes in all")
    return error if goal.tiles else error.hint("tiling is off, and may get lower")
