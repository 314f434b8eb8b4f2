"""Applies folds and patterns until none applies.

The order in which ops are visited decides which pattern wins and where constants end up, so it is mlir-opt's.
A sweep queues every op, and each change queues the ops that it touched. So a sweep that changes nothing has tried
every op as it now stands, and that is a fixed point.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from mlopt.analysis.settled import Settled
from mlopt.interfaces import ConstantLike, is_removable
from mlopt.interfaces.folds import fold, folded_values
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Attribute, InsertPoint, Operation, Region, Value
from mlopt.ir.changes import CLOCK
from mlopt.rewrite.constants import ConstantPool
from mlopt.rewrite.cycles import DeadLoops, ops_fed_by_cycles
from mlopt.rewrite.patterns import Patterns, Rewrite, load_patterns, pattern_set
from mlopt.rewrite.regions import Simplification, erase_unreachable_blocks, simplify_regions

NO_LIMIT = -1

# A visit to an op may scan its regions, and every change inside asks for one more. Past these limits the op waits
# for the next sweep, or a long, deep or wide op would take quadratic time.
_MAX_REVISITS = 100
_MAX_LEVELS = 4
"""How many of the ops around a change are visited again. If one of them changes too, so are those around it."""
_PARTS_PER_VISIT = 16
"""A visit counts once more for each so many regions and results."""


class GreedyConfig(NamedTuple):
    """The defaults are those of MLIR's driver, which differ from those of `--canonicalize`."""

    top_down: bool = False
    simplification: Simplification = "aggressive"
    max_iterations: int = 10
    max_rewrites: int = NO_LIMIT
    fold: bool = True
    pool_constants: bool = True


_DEFAULTS = GreedyConfig()


def apply_patterns(
    root: Operation,
    patterns: Patterns | Iterable[Rewrite],
    config: GreedyConfig = _DEFAULTS,
    settled: Settled | None = None,
) -> bool:
    """Rewrite everything inside `root`. Returns whether that reached a fixed point.

    Built-in patterns can pass over what is `settled` for them and for this `config`.
    """
    patterns = pattern_set(patterns)
    converged = [_Driver(region, patterns, config, settled).sweep_until_stable() for region in root.regions]
    return all(converged)


class _Driver(Rewriter):
    def __init__(self, scope: Region, patterns: Patterns, config: GreedyConfig, settled: Settled | None) -> None:
        super().__init__()
        self.scope, self.patterns, self.config = scope, patterns, config
        self._settled = settled if config.max_rewrites == NO_LIMIT else None
        self.worklist: dict[Operation, None] = {}
        """A stack without repeats."""
        self._waiting: dict[Operation, None] = {}
        self._revisits, self._wide_visits = Counter[Operation](), Counter[Operation]()
        self._cyclic: set[Operation] = set()

    def push(self, op: Operation) -> None:
        """Queue `op` and the ops around it, if it is in scope."""
        around, block, worklist = [], op.block, self.worklist
        while block is None or block.region is not self.scope:
            if block is None or block.region is None or (parent := block.region.parent) is None:
                return
            around.append(parent)
            if len(around) >= _MAX_LEVELS and (parent in worklist or parent in self._revisits):
                break  # It has been queued, so it is in scope.
            block = parent.block
        if op not in worklist and len(op.results) + len(op.operand_uses) > _PARTS_PER_VISIT and self._must_wait(op):
            self._waiting[op] = None
        else:
            worklist.setdefault(op)
        for parent in around[:_MAX_LEVELS]:
            if parent not in worklist and self._revisits[parent] < _MAX_REVISITS:
                self._revisits[parent] += 1 + (len(parent.regions) + len(parent.results)) // _PARTS_PER_VISIT
                worklist[parent] = None

    def _must_wait(self, op: Operation) -> bool:
        """A wide op that is queued again and again gets one visit for all those changes, after the other ops."""
        self._wide_visits[op] += (len(op.results) + len(op.operand_uses)) // _PARTS_PER_VISIT
        return self._wide_visits[op] > _MAX_REVISITS

    def _resume_waiting(self) -> bool:
        self.worklist |= self._waiting
        self._waiting = {}
        return bool(self.worklist)

    def on_insert(self, op: Operation) -> None:
        self.push(op)

    def on_modify(self, op: Operation) -> None:
        self.push(op)

    def on_erase(self, op: Operation) -> None:
        for use in op.operand_uses:
            if use.value.op and use.value.op.block and _has_at_most_one_other_user(use.value, op):
                self.push(use.value.op)
        self.worklist.pop(op, None)

    def sweep_until_stable(self) -> bool:
        config, sweeps = self.config, 0
        while sweeps != config.max_iterations:
            sweeps += 1
            if not self._sweep():
                return True
        return sweeps == 0

    def _sweep(self) -> bool:
        """Returns whether anything changed."""
        start = CLOCK.tick()
        regions = [self.scope, *(region for op in self._seed() for region in op.regions)]
        graphs = [region for region in regions if len(region.blocks) > 1]
        changed = erase_unreachable_blocks(self, graphs)
        self._cyclic = {op for region in regions for op in ops_fed_by_cycles(region)}
        changed |= self.drain()
        # Without branches or cycles, dead code ends in an unused op, and a visit would have erased that.
        if changed or graphs or self._cyclic or self.worklist:
            changed |= simplify_regions(self, self.scope, self.config.simplification)
        if self._settled:
            self._settled.record(self.scope, start)
        return changed

    def _seed(self) -> list[Operation]:
        """Pool the constants and queue every op that is not settled. Returns the ops that have regions."""
        scope, top_down = self.scope, self.config.top_down
        settled = self._settled.functions_in(scope) if self._settled else ()
        walk = Operation.walk if top_down else Operation.walk_postorder
        ops = [*chain.from_iterable(walk(op) for op in scope.ops() if op not in settled)]
        load_patterns({op.dialect for op in {op.name: op for op in ops}.values()})
        pool = ConstantPool(self) if self.config.pool_constants else None
        worklist = self.worklist = {}
        self._revisits.clear()
        self._wide_visits.clear()
        for op in ops:
            if pool and isinstance(op, ConstantLike) and not pool.add(op):
                continue
            if top_down:
                worklist[op] = None
            else:
                self.push(op)
        if top_down:
            self.worklist = dict.fromkeys(reversed(worklist))
        return [op for op in ops if op.regions]

    def drain(self) -> bool:
        """Visit ops until the worklist is empty. Returns whether anything changed."""
        worklist, patterns, folds = self.worklist, self.patterns, self.config.fold
        changed, budget = False, self.config.max_rewrites
        cyclic, dead_loops = self._cyclic, DeadLoops()
        while (worklist or self._resume_waiting()) and budget:
            op, _ = worklist.popitem()
            if op.block is None:
                continue
            if not op.is_used and is_removable(op):
                self.erase(op)
                changed = True
            elif op in cyclic or (op.successors and dead_loops.may_be_closed_by(op)):
                continue
            elif folds and (outcome := fold(op)) is not None and self._apply_fold(op, outcome):
                changed = True
            elif candidates := patterns(op):
                point = InsertPoint(op.block, op)
                for pattern in candidates:
                    self.point, self.loc = point, op.loc
                    if pattern.rewrite(op, self):
                        changed, budget = True, budget - 1
                        break
        return changed

    def _apply_fold(self, op: Operation, outcome: Sequence[Value | Attribute]) -> bool:
        if any(use.value.op is op for use in op.operand_uses):
            return False  # In a graph region, an op that uses itself may fold to itself forever.
        if not outcome:
            op.mark_changed()
            self.push(op)
            return True
        if values := folded_values(self.move_before(op), op, outcome):
            self.replace(op, values)
        return bool(values)


def _has_at_most_one_other_user(value: Value, op: Operation) -> bool:
    other = op
    for use in reversed(value.use_set):
        if use.op is not op and use.op is not other:
            if other is not op:
                return False
            other = use.op
    return True
