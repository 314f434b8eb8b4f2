"""Analyses on demand: each is computed once for an op, and kept until that op or one inside it changes."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from mlopt.analysis.settled import Settled
from mlopt.ir import Operation
from mlopt.ir.changes import CLOCK
from mlopt.ir.operation import OpT

Result = TypeVar("Result")
Options = TypeVarTuple("Options")


class _Entry(NamedTuple):
    computed_at: int
    results: dict[Hashable, Any]


class Analyses:
    """An analysis is a class or function of `(op, analyses, *options)` that changes nothing.

    It looks only inside `op`, except through `get_outer`.
    """

    def __init__(self) -> None:
        self._entries: dict[Operation, _Entry] = {}
        self._outer: dict[Operation, dict[Hashable, Any]] = {}
        self.settled = defaultdict[Hashable, Settled](Settled)
        """What each clean-up can pass over, under a key that stands for it and its options."""

    def get(self, analysis: Callable[[OpT, "Analyses", *Options], Result], op: OpT, *options: *Options) -> Result:
        """The result is shared, so it must not be changed. It describes `op` as it is now."""
        entry = self._entries.get(op)
        if entry is None or op.has_changed_since(entry.computed_at):
            entry = self._entries[op] = _Entry(CLOCK.tick(), {})
        return self._cached(entry.results, analysis, op, *options)

    def get_outer(self, analysis: Callable[[OpT, "Analyses", *Options], Result], op: OpT, *options: *Options) -> Result:
        """For a nested pass, of an op around its own. The first result stands while the nested pipeline runs.

        So ask only for what no such pass can change, such as what functions do to their arguments.
        """
        return self._cached(self._outer.setdefault(op, {}), analysis, op, *options)

    def _cached(self, results: dict[Hashable, Any], analysis: Callable[..., Result], *arguments: Hashable) -> Result:
        key = (analysis, *arguments)
        if key not in results:
            results[key] = analysis(arguments[0], self, *arguments[1:])
        result: Result = results[key]
        return result

    def drop_outer(self, op: Operation) -> None:
        self._outer.pop(op, None)

    def drop_stale(self) -> None:
        """Free what no `get` would return again."""
        self._entries = {
            op: entry for op, entry in self._entries.items() if not op.has_changed_since(entry.computed_at)
        }
