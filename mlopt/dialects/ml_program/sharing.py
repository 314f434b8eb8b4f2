"""Whether a loaded tensor can live in the global's own buffer.

The in-place analysis takes a loaded tensor for a buffer of its own. That is true enough without a copy if

- the global does not change while the tensor or an alias is in use, and
- where an alias is written, the global is stored before anything looks at it, and the writes end there.
"""

from bisect import bisect_right
from collections import defaultdict

from mlopt.dialects.ml_program.ops import GlobalAccess, GlobalLoadOp, GlobalStoreOp
from mlopt.interfaces import CallLike, IsolatedFromAbove
from mlopt.interfaces.bufferization.accesses import Facts
from mlopt.ir import Block, Operation, Value


class GlobalAccesses:
    """Where in one block each global is accessed. An op has the position of its ancestor there."""

    def __init__(self, block: Block, facts: Facts) -> None:
        self._block, self._facts = block, facts
        self._ops = list(block)
        self._positions: dict[Operation, int] = {}
        self._calls: list[int] = []
        self._accesses: dict[str, list[int]] = defaultdict(list)
        self._changes: dict[str, list[int]] = defaultdict(list)
        for position, outer in enumerate(self._ops):
            for op in () if isinstance(outer, IsolatedFromAbove) else outer.walk():
                self._record(op, position)

    def _record(self, op: Operation, position: int) -> None:
        self._positions[op] = position
        if isinstance(op, CallLike):
            self._calls.append(position)
        elif isinstance(op, GlobalAccess):
            self._accesses[op.symbol].append(position)
            if isinstance(op, GlobalStoreOp) or self._facts.is_written(op.results[0]):
                self._changes[op.symbol].append(position)

    def can_share(self, load: GlobalLoadOp) -> bool:
        start, is_written = self._positions[load], self._facts.is_written(load.result)
        end = len(self._ops) - 1
        last_use, last_write = self._last_accesses(load.result)
        first = self._next((self._accesses if is_written else self._changes)[load.symbol], start)
        if last_use >= end:  # The terminator hands it on.
            return False
        if not is_written and first > last_use:
            return True
        store = self._ops[first]
        if not isinstance(store, GlobalStoreOp):
            return False
        stores_itself = self._facts.are_equivalent(store.value, load.result)
        stays = stores_itself and last_write < first and self._next(self._changes[load.symbol], first) > last_use
        return last_use <= first or stays

    def _next(self, positions: list[int], after: int) -> int:
        """The first later one of `positions` or of the calls, which may do anything; or else the terminator's."""
        later = (each[index] for each in (positions, self._calls) if (index := bisect_right(each, after)) < len(each))
        return min(later, default=len(self._ops) - 1)

    def _last_accesses(self, loaded: Value) -> tuple[int, int]:
        """The positions of the last use of an alias, and of the last write. A use that cannot be followed is last."""
        last_use = last_write = -1
        for alias in self._facts.aliases_of(loaded):
            is_inside = alias.block is self._block or alias.block.parent in self._positions
            for use in alias.uses:
                if use.op not in self._positions and not is_inside:
                    continue
                access = self._facts.access_of(use)
                position = len(self._ops) if access.lent_as else self._positions.get(use.op, len(self._ops))
                last_use = max(last_use, position)
                last_write = max(last_write, position if access.writes else -1)
        return last_use, last_write
