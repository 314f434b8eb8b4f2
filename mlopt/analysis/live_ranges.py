"""When a value and its aliases are used.

A value's range covers the uses of all its aliases, as points of the `ProgramOrder`. Control only goes back inside a
loop, so once a range is widened over the loops that repeat a use but not the definition, no use runs outside it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow, allocation_of
from mlopt.analysis.graphs import Joined
from mlopt.analysis.manager import Analyses
from mlopt.analysis.order import Period, ProgramOrder
from mlopt.interfaces import HasEffects, ViewLike
from mlopt.ir import Operation, Value

_NEVER = 1 << 62


class LiveRange(NamedTuple):
    """An access is a use that may need the contents: no view and no free. A last point is 0 if there is none."""

    first_block: int
    """The start of the earliest block that has an alias as its argument."""
    first_access: int
    last_access: int
    last_use: int
    """Of any kind, except that an allocation's own free does not count."""
    last_free: int

    def join(self, other: "LiveRange") -> "LiveRange":
        return LiveRange(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


class LiveRanges:
    """`aliases` gives the values that a value flows to directly. By default those are the edges of `BufferFlow`."""

    def __init__(
        self,
        root: Operation,
        analyses: Analyses,
        aliases: Callable[[Value], Sequence[Value]] | None = None,
        enters_isolated: bool = True,
    ) -> None:
        self.order = analyses.get(ProgramOrder, root, enters_isolated)
        self._flow = analyses.get(BufferFlow, root)
        self.of = Joined(aliases or self._flow.targets.__getitem__, self._own_range, LiveRange.join)

    def _own_range(self, value: Value) -> LiveRange:
        start, frees = self.order.start, self._flow.frees.get(value, {})
        accesses, uses = list[int](), [0]
        for use in value.use_set:
            if (op := use.op) in frees and _only_frees(op):
                if not allocation_of(value):
                    uses.append(start[op])
            elif op in start:
                is_view = isinstance(op, ViewLike) and op.view_source is value
                (uses if is_view else accesses).append(start[op])
        block, last_free = _NEVER if value.op else start[value.block], max(map(start.__getitem__, frees), default=0)
        return LiveRange(
            block, min(accesses, default=_NEVER), max(accesses, default=0), max(uses + accesses), last_free
        )

    def last_user(self, value: Value, or_free: bool = False) -> Operation | None:
        """The op of the last use, at any depth. `or_free` counts an allocation's own free too."""
        live = self.of[value]
        point = max(live.last_use, live.last_free) if or_free else live.last_use
        return self.order.op_at(point) if point else None

    def is_freed(self, value: Value) -> bool:
        return self.of[value].last_free > 0

    def is_carried(self, value: Value) -> bool:
        """Whether it may still be in use when its op runs again. Only an earlier block's argument could hold it."""
        return self.of[value].first_block <= self._birth(value)

    def needed(self, value: Value, until_freed: bool = False) -> Period:
        """When the contents of a value that is not carried matter."""
        live, birth = self.of[value], self._birth(value)
        if live.last_access < birth:
            return self.order.period(birth, birth)
        first, _ = self._with_repeats(live.first_access, value)
        _, last = self._with_repeats(max(live.last_access, live.last_free if until_freed else 0), value)
        return self.order.period(max(first, birth), last)

    def held(self, value: Value, escapes: bool = False) -> Period:
        """From its definition to its last free. One that is never freed, or `escapes`, is held to the end."""
        live, birth = self.of[value], self._birth(value)
        _, last = self._with_repeats(max(live.last_free, live.last_access, birth), value)
        return self.order.period(min(birth, live.first_block), last if live.last_free and not escapes else _NEVER)

    def _birth(self, value: Value) -> int:
        return self.order.start[value.op or value.block]

    def _with_repeats(self, point: int, value: Value) -> tuple[int, int]:
        return self.order.with_repeats(self.order.op_at(point), value)


def _only_frees(op: Operation) -> bool:
    return isinstance(op, HasEffects) and {effect.kind for effect in op.effects()} == {"free"}


class LocalRange(NamedTuple):
    """The uses of a value and its views, as ops of its block. Unlike points, those stay valid while others move."""

    values: list[Value]
    """The value, and then its views."""
    holders: dict[Operation, Operation | None]
    """For each user, the op of the value's block that is that user or holds it."""
    last: Operation | None
    leaves_block: bool


def local_range(value: Value, is_view: Callable[[Operation], bool], ignored: tuple[type, ...] = ()) -> LocalRange:
    """For a pass that changes ops as it goes. It costs only the uses, and sees no alias but a view's first result."""
    values, block, last = [value], value.block, None
    holders: dict[Operation, Operation | None] = {}
    for view in values:
        for use in view.use_set:
            if (user := use.op) not in holders and not isinstance(user, ignored):
                holder = holders[user] = user if user.block is block else block.ancestor_of(user)
                if holder and (last is None or last.is_before(holder)):
                    last = holder
                if is_view(user):
                    values.append(user.results[0])
    return LocalRange(values, holders, last, None in holders.values())
