"""The drafts that the steps make of one function, each chosen by its estimate."""

from dataclasses import dataclass
from functools import cache, cached_property

from mlopt.convert.elementwise_to_linalg import convert_elementwise_ops
from mlopt.dialects.func.ops import FuncOp
from mlopt.fitting.drafts import Draft
from mlopt.fitting.fuse import fuse_for_memory
from mlopt.fitting.recompute import may_recompute, recompute_for_memory
from mlopt.fitting.record import Changes
from mlopt.fitting.reorder import reorder_for_memory
from mlopt.fitting.tiling.split import may_split, split_by_slices
from mlopt.fitting.tiling.tiler import Allowance, Choices, Tiler, apply_tiling
from mlopt.ir import BaseMemRefType, TensorType

_MAX_LAUNCHES = 36
"""With no limit, the ops that run may grow to this multiple. Beyond it, tiles are too small to run well."""

_RECOMPUTED_SHARE = 0.1
"""Of the extra work, what recomputing whole tensors may take."""

_WORTH_NESTING = 0.25
"""Tiles that make up this share of the footprint are cut again, along another dimension."""

_WORTH_LOSING_HALOS = 0.5
"""The same, where the outer loops must first be chosen again, without halos."""


@dataclass(frozen=True, kw_only=True)
class Goal:
    fuses: bool = False
    reorders: bool = False
    tiles: bool = False
    limit: int | None = None
    extra_work: float = 0
    """As a share of the arithmetic."""


class Fitter:
    def __init__(self, written: Draft, goal: Goal) -> None:
        self.written, self._goal = written, goal
        self.applies = _has_only_own_tensors(written.install())
        self._tiles = goal.tiles and self.applies
        self._tiler = cache(_tiler_of)
        self._tiled = cache(_tiled)
        """Several budgets often lead to the same loops, which are then built and planned once."""
        self._budget: int | None = None

    @cached_property
    def fused(self) -> Draft:
        """Fused and reordered, which adds no work."""
        return self.written.revised(self._fuse_and_reorder) if self.applies else self.written

    @cached_property
    def least(self) -> Draft:
        """The smallest draft within the goal's extra work."""
        return self._tiled_least(self._recomputed, is_capped=True)

    @cached_property
    def least_at_any_cost(self) -> Draft:
        return self._tiled_least(self._recomputed, is_capped=False)

    def tightened(self, limit: int, excess: int) -> Draft:
        """The cheapest draft that should be within `limit`, given that the last one was `excess` bytes over it."""
        if not self._tiles:
            return self.fused
        tiler = self._tiler(self._split)
        self._budget = min((tiler.peak if self._budget is None else self._budget) - excess, limit - tiler.returned)
        tiling = tiler.within(self._budget)
        return self.least if tiling is None else self._tiled(self._split, tiling.choices)

    def _fuse_and_reorder(self, function: FuncOp, changes: Changes) -> Changes:
        convert_elementwise_ops(function, keep_selects=True, empty_destinations=True)
        fused = fuse_for_memory(function) if self._goal.fuses else ()
        if self._goal.reorders:
            reorder_for_memory(function)
        return changes._replace(fused=tuple(fused))

    @cached_property
    def _split(self) -> Draft:
        def split(function: FuncOp, changes: Changes) -> Changes:
            if tensors := split_by_slices(function):
                reorder_for_memory(function)
            return changes._replace(split=tuple(tensors))

        if not self._tiles or not any(may_split(it.estimate) for it in self.fused.estimates):
            return self.fused
        new = self.fused.revised(split)
        return new if new.changes.split and new.estimate <= self.fused.estimate else self.fused

    @cached_property
    def _recomputed(self) -> Draft:
        def recompute(function: FuncOp, changes: Changes) -> Changes:
            repeated = recompute_for_memory(function, self._goal.extra_work * _RECOMPUTED_SHARE)
            return changes._replace(recomputed=tuple(repeated))

        if not (self._goal.reorders and self.applies):
            return self._split
        if not any(may_recompute(it.estimate) for it in self._split.estimates):
            return self._split
        new = self._split.revised(recompute)
        return new if new.changes.recomputed and new.estimate < self._split.estimate else self._split

    def _tiled_least(self, draft: Draft, is_capped: bool) -> Draft:
        """One level of loops, or two."""
        if not self._tiles:
            return draft
        tiler, allowance = self._tiler(draft), self._allowance(draft, is_capped)
        tiling, worth_nesting = tiler.least(allowance), _WORTH_NESTING
        flat = self._tiled(draft, tiling.choices)
        if tiling.has_halos:
            # An outer loop has no halos, since each of its peeled trips would need inner loops of its own.
            tiling, worth_nesting = tiler.least(allowance._replace(halos=False)), _WORTH_LOSING_HALOS
        if not any(tiling.choices) or tiling.tiles < tiling.footprint * worth_nesting:
            return flat
        outer = self._tiled(draft, tiling.choices)
        inner = self._tiler(outer).least(self._allowance(outer, is_capped))
        return min(flat, self._tiled(outer, inner.choices), key=lambda it: it.estimate)

    def _allowance(self, draft: Draft, is_capped: bool) -> Allowance:
        """What is left for `draft` of that which the function may gain over its written form."""
        if not is_capped:
            return Allowance()
        work = (1 + self._goal.extra_work) * self.written.work / draft.work - 1 if draft.work else 0
        return Allowance(max(work, 0), _MAX_LAUNCHES * self.written.launches / (draft.launches or 1) - 1)


def _tiler_of(draft: Draft) -> Tiler:
    draft.install()
    return Tiler(draft.estimates)


def _tiled(draft: Draft, choices: Choices) -> Draft:
    def tile(function: FuncOp, changes: Changes) -> Changes:
        return changes._replace(loops=(*changes.loops, *apply_tiling(function, choices)))

    return draft.revised(tile) if any(choices) else draft


def _has_only_own_tensors(function: FuncOp) -> bool:
    """A tensor that is made from a memref may change with it, so no read of it could move."""
    makers = [op for op in function.walk() if any(isinstance(type, TensorType) for type in op.result_types)]
    return bool(makers) and not any(isinstance(type, BaseMemRefType) for op in makers for type in op.operand_types)
