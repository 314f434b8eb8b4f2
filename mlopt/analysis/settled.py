"""Which functions a clean-up can pass over.

A clean-up of a function sees only that function and the module's other symbols, such as constant globals. So if it
once changed nothing there, it changes nothing again until one of those has changed.
"""

from mlopt.interfaces import FunctionLike
from mlopt.ir import Operation, Region
from mlopt.ir.changes import CLOCK
from mlopt.ods.registry import PLUGINS


class Settled:
    """For one clean-up, the time at which it last had nothing to do in each function."""

    def __init__(self) -> None:
        self._times: dict[Operation, int] = {}

    def functions_in(self, region: Region) -> set[Operation]:
        """The functions directly in `region` that are still settled. A plug-in's patterns may look anywhere."""
        if not self._times or PLUGINS:
            return set()
        others = max((op.changed_at for op in region.ops() if not isinstance(op, FunctionLike)), default=-1)
        return {op for op in region.ops() if op in self._times and max(op.changed_at, others) < self._times[op]}

    def record(self, region: Region, start: int) -> None:
        """The clean-up has been through all of `region` since the time `start`."""
        for op in region.ops():
            if isinstance(op, FunctionLike) and not op.has_changed_since(start):
                self._times[op] = start

    def add(self, function: Operation) -> None:
        """The clean-up is known to have nothing to do in `function` as it stands."""
        self._times[function] = CLOCK.tick()

    def copy(self) -> "Settled":
        """A start for a clean-up that does only part of what this one does."""
        copy = Settled()
        copy._times = dict(self._times)
        return copy
