"""Versions of a function's body, and what they cost when they are planned.

A draft is never changed: a step works on a copy. The module holds whichever drafts were installed last.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.func.ops import FuncOp
from mlopt.fitting.costs import launches_of, total, work_of
from mlopt.fitting.estimate import BlockEstimate, estimated_footprint, estimates_of
from mlopt.fitting.record import Changes
from mlopt.interfaces import LoopLike
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import UNIT, Block, Operation
from mlopt.memory.placement.hoisting import TIGHT_LIFETIMES
from mlopt.memory.planning.ceilings import footprint_ceilings
from mlopt.memory.reports.copies import explain_the_rest
from mlopt.memory.reports.memory import Account, accounts_of

_TOO_LARGE = 1 << 256


class Planner(NamedTuple):
    """The passes that the user's pipeline will run on the module."""

    bufferize: Callable[[Operation], None]
    plan: Callable[[Operation], object]
    alignment: int


class Draft:
    def __init__(self, function: FuncOp, changes: Changes) -> None:
        """Of the body that `function` has now."""
        self.function, self.changes = function, changes
        self._blocks, self._attrs = list(function.body.blocks), dict(function.attrs)

    def install(self) -> FuncOp:
        if self.function.body.blocks != self._blocks:
            self._become(self._blocks)
        return self.function

    def revised(self, step: Callable[[FuncOp, Changes], Changes]) -> "Draft":
        self._become(list(self.install().clone().body.blocks))
        changes = step(self.function, self.changes)
        if self.function.find_all(LoopLike):
            self.function.attrs[TIGHT_LIFETIMES] = UNIT
            self.function.mark_changed()
        return Draft(self.function, changes)

    def _become(self, blocks: Sequence[Block]) -> None:
        self.function.body.take()
        self.function.attrs = dict(self._attrs)
        for block in blocks:
            block.detach()
            self.function.body.add(block)

    @cached_property
    def estimates(self) -> list[BlockEstimate]:
        return estimates_of(self.install())

    @cached_property
    def estimate(self) -> int:
        return estimated_footprint(self.estimates)

    @cached_property
    def work(self) -> int:
        return total(work_of, self.install())

    @cached_property
    def launches(self) -> int:
        return total(launches_of, self.install())


Drafts = tuple[Draft, ...]
"""One for each function."""


class Footprint(NamedTuple):
    bytes: int
    account: Account

    @staticmethod
    def of(account: Account) -> "Footprint":
        return Footprint(account.footprint(at_sample=account.is_bounded), account)

    @property
    def is_complete(self) -> bool:
        """Whether every size is static or bounded, so that `bytes` covers them all."""
        return self.account.is_bounded


class Sizes(NamedTuple):
    """Of one function, in several versions."""

    bytes: list[int]
    are_planned: bool
    """If not, they are estimates."""


class _Copy(NamedTuple):
    module: Operation
    functions: list[FuncOp]
    """One for each draft. The passes may have added others."""

    def clone(self) -> "_Copy":
        mapping = dict(zip(self.module.find_all(FuncOp), (module := self.module.clone()).find_all(FuncOp), strict=True))
        return _Copy(module, [mapping[function] for function in self.functions])


class DraftPlanner:
    """Measures drafts by planning a copy of the module: the one model of memory that `--plan-memory` also uses."""

    def __init__(self, module: Operation, planner: Planner) -> None:
        self._module, self._planner = module, planner
        self._copies: dict[Drafts, _Copy | DiagnosticError] = {}
        self._outcome = cache(self._plan)

    def _bufferize(self, drafts: Drafts) -> _Copy | DiagnosticError:
        if drafts not in self._copies:
            self._copies[drafts] = copy = _Copy(self._module, [draft.install() for draft in drafts]).clone()
            try:
                self._planner.bufferize(copy.module)
            except DiagnosticError as error:
                self._copies[drafts] = error
        return self._copies[drafts]

    def bufferized(self, drafts: Drafts) -> Operation | None:
        """The copy of the module that was bufferized to measure `drafts`, if there is one."""
        return copy.module if isinstance(copy := self._copies.get(drafts), _Copy) else None

    def _plan(self, drafts: Drafts) -> list[Footprint] | DiagnosticError:
        if isinstance(bufferized := self._bufferize(drafts), DiagnosticError):
            return bufferized
        module, functions = bufferized.clone()
        try:
            self._planner.plan(module)
        except DiagnosticError as error:
            return error
        explain_the_rest(module, CopyReason("the input already has this copy"))
        accounts = {account.function: account for account in accounts_of(module)}
        return [Footprint.of(accounts[function]) for function in functions]

    def ceilings(self, drafts: Drafts) -> list[int] | None:
        """For each function, bytes that its footprint does not exceed. They cost much less than a plan."""
        if isinstance(copy := self._bufferize(drafts), DiagnosticError):
            return None
        found = footprint_ceilings(copy.module, self._planner.alignment)
        return [found[function] for function in copy.functions] if found else None

    def can_plan(self, drafts: Drafts) -> bool:
        return not isinstance(self._outcome(drafts), DiagnosticError)

    def footprints(self, drafts: Drafts) -> list[Footprint]:
        """Raises the planner's error, if it has one."""
        if isinstance(outcome := self._outcome(drafts), DiagnosticError):
            raise outcome
        return outcome

    def sizes(self, *versions: Drafts) -> list[Sizes]:
        """For each function. A version that cannot be planned loses to any that can."""
        plans = [self.footprints(drafts) if self.can_plan(drafts) else [None] * len(drafts) for drafts in versions]
        return list(map(_sizes, zip(*versions, strict=True), zip(*plans, strict=True)))

    def lowest(self, *versions: Drafts) -> Drafts:
        """For each function, its smallest draft. Of equals, the first."""
        rows = zip(zip(*versions, strict=True), self.sizes(*versions), strict=True)
        return tuple(drafts[sizes.index(min(sizes))] for drafts, (sizes, _) in rows)


def _sizes(drafts: Sequence[Draft], footprints: Sequence[Footprint | None]) -> Sizes:
    """Of one function. Planned bytes are compared only if they cover all buffers of each draft."""
    if not any(footprints):
        return Sizes([draft.estimate for draft in drafts], False)
    if all(it.is_complete for it in footprints if it):
        return Sizes([it.bytes if it else _TOO_LARGE for it in footprints], True)
    return Sizes([draft.estimate if it else _TOO_LARGE for draft, it in zip(drafts, footprints, strict=True)], False)
