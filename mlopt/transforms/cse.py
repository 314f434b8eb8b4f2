"""Common subexpression elimination, over the dominator tree and into nested regions.

An op is only replaced by an equal one that dominates it. One that reads memory is only replaced within its block, and
only if nothing between the two may write. Ops are erased at the end, so the walk never loses its place.
"""

from collections.abc import Hashable
from typing import NamedTuple

from mlopt.analysis.dominance import Dominance, is_graph_region
from mlopt.analysis.manager import Analyses
from mlopt.analysis.settled import Settled
from mlopt.interfaces import FunctionLike, IsolatedFromAbove, RecursiveEffects, Terminator, bound_parent, is_shareable
from mlopt.interfaces.effects import NestedEffects
from mlopt.ir import Block, Operation, Region
from mlopt.ods import UnregisteredOp
from mlopt.rewrite.equivalence import op_key, rough_key

_Known = dict[Hashable, Operation]
"""The ops that dominate the current one, by key. Entries leave in the reverse order of their arrival."""

_ISOLATED = (IsolatedFromAbove, UnregisteredOp)


class Eliminated(NamedTuple):
    repeated: int
    dead: int


def eliminate_common_subexpressions(root: Operation, analyses: Analyses | None = None) -> Eliminated:
    """With `analyses`, it passes over the functions that have not changed since it left nothing to find in them."""
    settled = settled_for_cse(analyses) if analyses else Settled()
    eliminator = _Eliminator({function for region in root.regions for function in settled.functions_in(region)})
    for region in root.regions:
        eliminator.visit_region(region, {})
    # A dead op leaves its operands unused, and a nested repeat leaves the ops around it more alike.
    exposing = eliminator.dead + [op for op in eliminator.repeated if op.parent and op.parent.parent is not root]
    unsettled = {holder for op in exposing for holder in op.ancestors()}
    for op in eliminator.repeated + eliminator.dead:
        op.erase()
    for op in [op for region in root.regions for op in region.ops()]:
        if isinstance(op, FunctionLike) and op not in unsettled:
            settled.add(op)
    return Eliminated(len(eliminator.repeated), len(eliminator.dead))


def settled_for_cse(analyses: Analyses) -> Settled:
    return analyses.settled[_Eliminator]


class _Eliminator:
    def __init__(self, settled: set[Operation]) -> None:
        self.repeated: list[Operation] = []
        self.dead: list[Operation] = []
        self._effects = NestedEffects()
        self._settled = settled

    def visit_region(self, region: Region, known: _Known) -> None:
        outer = len(known)
        if len(region.blocks) > 1:
            self._visit_dominator_tree(region, known)
        elif region.blocks:
            self._visit_block(region.entry, known)
        _truncate(known, outer)

    def _visit_dominator_tree(self, region: Region, known: _Known) -> None:
        children, pending = Dominance().tree(region).children, [(region.entry, len(known))]
        while pending:
            block, dominating = pending.pop()
            _truncate(known, dominating)
            self._visit_block(block, known)
            pending += [(child, len(known)) for child in children.get(block, ())]

    def _visit_block(self, block: Block, known: _Known) -> None:
        reads: _Known = {}  # Those since the last op that may write.
        for op in block:
            for region in op.regions if op not in self._settled else ():
                self.visit_region(region, {} if isinstance(op, _ISOLATED) else known)
            if isinstance(op, Terminator):
                continue
            if not op.is_used and self._effects.is_removable(op):
                self.dead.append(op)
                continue
            kinds = self._effects.kinds(op)
            if "write" in kinds:
                reads.clear()
            elif op.regions and any(len(region.blocks) > 1 for region in op.regions):
                continue
            elif not kinds:
                self._reuse(op, known)
            elif kinds == {"read"} and not isinstance(op, RecursiveEffects):
                self._reuse(op, reads)

    def _reuse(self, op: Operation, known: _Known) -> None:
        if _has_own_argument(op) or (first := _first_equal(op, known)) is op:
            return
        # In a graph region an op that has its key already may be a user, and must keep its operands.
        in_graph = bool(op.results) and is_graph_region(op.region)
        for old, new in zip(op.results, first.results, strict=True):
            for use in old.uses:
                if not (in_graph and use.op.block is op.block and use.op.is_before(op)):
                    use.set(new)
        if not op.is_used:
            self.repeated.append(op)


def _has_own_argument(op: Operation) -> bool:
    """Whether it is the only user of a block argument, as most ops in a payload are. Then none can equal it."""
    for use in op.operand_uses:  # noqa: SIM110 - a generator would cost what this saves
        if use.value.op is None and len(use.value.use_set) == 1:
            return True
    return False


def _first_equal(op: Operation, known: _Known) -> Operation:
    """Enter `op`, unless it has an equal. An op gets its whole key only once another has the same rough one."""
    first = known.setdefault(rough_key(op), op)
    if first is op or not is_shareable(op):
        return op
    if first not in known:
        known[first] = first
        if is_shareable(first):
            known[op_key(first), bound_parent(first)] = first
    return known.setdefault((op_key(op), bound_parent(op)), op)


def _truncate(known: _Known, size: int) -> None:
    while len(known) > size:
        known.popitem()
