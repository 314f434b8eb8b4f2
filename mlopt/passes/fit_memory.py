"""`--fit-memory`, and its three steps as passes of their own."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from mlopt.diagnostics import Diagnostic
from mlopt.fitting.drafts import Planner
from mlopt.fitting.fitter import Goal
from mlopt.fitting.search import fit_memory
from mlopt.ir import Operation
from mlopt.passes.base import Check, Help, Pass, PassContext, PowerOfTwo, Rehearsal
from mlopt.passes.manager import run_steps
from mlopt.passes.plan_memory import NO_LIMIT, Addressable, ByteLimit, dynamic_sizes_warning

Limit = Annotated[int, ByteLimit, Help("do the least extra work that brings each footprint within these bytes")]
ExtraWork = Annotated[
    int,
    Check("zero or more", lambda value: value >= 0),
    Help("with no limit, the percent of arithmetic to add at most"),
]


@dataclass(frozen=True, kw_only=True)
class FittingPass(Pass):
    """Judges its work by the footprint that `--bufferize-pipeline --plan-memory` will give it."""

    anchor = "builtin.module"
    follows_later = ("donate_arguments", "alignment", "arena_argument")
    donate_arguments: Annotated[bool, Help("expect this option of --bufferize-pipeline")] = False
    alignment: Annotated[int, PowerOfTwo, Addressable, Help("expect this option of --plan-memory")] = 64
    arena_argument: Annotated[bool, Help("expect this option of --plan-memory")] = False

    def goal(self) -> Goal:
        raise NotImplementedError

    def run(self, op: Operation, context: PassContext) -> None:
        donation = f"{{donate-arguments={str(self.donate_arguments).lower()}}}"
        placement = f"{{alignment={self.alignment} arena-argument={str(self.arena_argument).lower()}}}"
        run_steps(f"lower-front-ends{donation}", op)
        goal, bufferize, reported = self.goal(), f"bufferize-pipeline{donation}", list[Diagnostic]()
        planner = Planner(
            lambda copy: reported.extend(run_steps(bufferize, copy)),
            partial(run_steps, f"plan-memory{placement}"),
            self.alignment,
        )
        outcome = fit_memory(op, goal, planner, compares=context.findings is not None)
        if outcome.bufferized and not reported:
            context.rehearsal = Rehearsal(bufferize, outcome.bufferized)
        if context.findings is not None:
            context.findings += outcome.fittings
        for changes in outcome.changes:
            context.statistics["num-fused"] += len(changes.fused)
            context.statistics["num-recomputed"] += len(changes.recomputed)
            context.statistics["num-tiled-chains"] += len(changes.loops)
        if goal.limit is not None:
            context.diagnostics += [dynamic_sizes_warning(function, goal.limit) for function in outcome.unbounded]


@dataclass(frozen=True, kw_only=True)
class FuseForMemory(FittingPass):
    """Compute transposes, broadcasts, casts and elementwise ops inside their readers, where that costs nothing."""

    def goal(self) -> Goal:
        return Goal(fuses=True)


@dataclass(frozen=True, kw_only=True)
class ReorderForMemory(FittingPass):
    """Order independent ops for a lower peak, and compute a cheap tensor again instead of keeping it."""

    extra_work: ExtraWork = 10

    def goal(self) -> Goal:
        return Goal(reorders=True, extra_work=self.extra_work / 100)


@dataclass(frozen=True, kw_only=True)
class TileForMemory(FittingPass):
    """Run chains of ops tile by tile, so that the large tensors between them never exist whole."""

    limits = ("limit",)
    limit: Limit = NO_LIMIT
    extra_work: ExtraWork = 10

    def goal(self) -> Goal:
        return Goal(tiles=True, limit=None if self.limit == NO_LIMIT else self.limit, extra_work=self.extra_work / 100)


@dataclass(frozen=True, kw_only=True)
class FitMemory(TileForMemory):
    """Fuse, reorder and tile a tensor program, to need the least memory or to stay within a limit."""

    tile: Annotated[bool, Help("tile too, and not only fuse and reorder")] = True

    def goal(self) -> Goal:
        return replace(super().goal(), fuses=True, reorders=True, tiles=self.tile)
