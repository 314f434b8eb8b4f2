"""Analyses on demand: each is computed once for an op, and kept until that op or one inside it changes."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from mlopt.ir import Operation
from mlopt.ir.changes import CLOCK
from mlopt.ir.operation import OpT

Result = TypeVar("Result")


class _Entry(NamedTuple):
    computed_at: int
    results: dict[Callable[..., Any], Any]


class Analyses:
    """An analysis is a class or function of `(op, analyses)` that looks only inside `op`, and changes nothing."""

    def __init__(self) -> None:
        self._entries: dict[Operation, _Entry] = {}

    def get(self, analysis: Callable[[OpT, "Analyses"], Result], op: OpT) -> Result:
        """The result is shared, so it must not be changed. It describes `op` as it is now."""
        entry = self._entries.get(op)
        if entry is None or op.has_changed_since(entry.computed_at):
            entry = self._entries[op] = _Entry(CLOCK.tick(), {})
        if analysis not in entry.results:
            entry.results[analysis] = analysis(op, self)
        result: Result = entry.results[analysis]
        return result

    def drop_stale(self) -> None:
        """Free what no `get` would return again."""
        self._entries = {
            op: entry for op, entry in self._entries.items() if not op.has_changed_since(entry.computed_at)
        }
