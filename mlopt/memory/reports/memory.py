"""The buffers of each function: where they are, when they are live, and how much that adds up to."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from mlopt.analysis.aliases import allocation_of, buffers_among, is_heap_allocation
from mlopt.analysis.loops import Cycles
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import CallLike
from mlopt.ir import Location, Operation, Type, Value
from mlopt.memory.planning.arenas import views_into
from mlopt.memory.planning.temporaries import obstacles_in
from mlopt.memory.planning.timeline import Period
from mlopt.memory.planning.usage import Program, Usage
from mlopt.memory.reports.amounts import Amount, bytes_of, runs_of
from mlopt.memory.reports.copies import Copy, copies_in
from mlopt.packing import Item, find_fault, peak_of


class Home(StrEnum):
    ARENA = "arena"
    HEAP = "heap"
    STACK = "stack"
    CALLEE = "callee"
    """All that a called function holds at its own peak."""


class Buffer(NamedTuple):
    home: Home
    size: Amount
    period: Period
    loc: Location
    type: Type | None = None
    offset: int | None = None
    """In its arena."""
    note: str | None = None

    @property
    def item(self) -> Item:
        return Item(*self.period, self.size.exact or 0)


class Arena(NamedTuple):
    whole: Buffer
    buffers: Sequence[Buffer]
    is_argument: bool

    @property
    def size(self) -> int:
        return self.whole.size.factor

    @property
    def peak(self) -> int:
        return peak_of(buffer.item for buffer in self.buffers).size


class Account(NamedTuple):
    """Of one call of `function`. The times in a period index `ops`."""

    function: FuncOp
    ops: Sequence[Operation]
    allocations: Sequence[Amount]
    copies: Sequence[Copy]
    arenas: Sequence[Arena]
    others: Sequence[Buffer]
    """The buffers that are in no arena."""

    @property
    def buffers(self) -> list[Buffer]:
        return [*(buffer for arena in self.arenas for buffer in arena.buffers), *self.others]

    def peak(self) -> tuple[int, list[Buffer]]:
        """The first time at which the most static bytes are live, and all that is live then, largest first."""
        buffers = self.buffers
        # Dynamic sizes only break ties.
        weight = 1 + sum(buffer.size.factor for buffer in buffers)
        time = peak_of(Item(*it.period, it.item.size * weight or it.size.factor) for it in buffers).time
        return time, sorted((it for it in buffers if it.period.holds(time)), key=lambda it: -it.size.factor)

    def footprint(self, with_arguments: bool = True) -> int:
        """The most static bytes that are held at once. Unlike the peak, it counts all of each arena."""
        arenas = [arena.whole for arena in self.arenas if with_arguments or not arena.is_argument]
        return peak_of(buffer.item for buffer in (*arenas, *self.others)).size


def accounts_of(root: Operation) -> list[Account]:
    """For each function with a body, in order."""
    auditor = _Auditor(root)
    return [auditor.accounts[function] for function in root.find_all(FuncOp) if function in auditor.accounts]


class _Auditor:
    def __init__(self, root: Operation) -> None:
        self._program, self._cycles = Program(root), Cycles()
        self.accounts: dict[FuncOp, Account] = {}
        self._held_by: dict[FuncOp | None, list[Amount]] = {}
        """What a call of each function adds to the caller's memory while it lasts."""
        for usage in self._program.usages():
            self.accounts[usage.function] = account = self._account(usage)
            static = account.footprint(with_arguments=False)
            dynamic = max((it.size for it in account.others if it.size.exact is None), default=Amount(0))
            self._held_by[usage.function] = [amount for amount in (Amount(static), dynamic) if amount.factor]

    def _account(self, usage: Usage) -> Account:
        function, ops, obstacles = usage.function, usage.timeline.ops, obstacles_in(usage)
        allocations, arenas, others = list[Amount](), list[Arena](), list[Buffer]()
        for argument in buffers_among(function.body.entry.args):
            whole = Buffer(Home.ARENA, bytes_of(argument), Period(0, len(ops) - 1), argument.loc)
            if inside := _buffers_inside(argument, usage):
                arenas.append(Arena(whole, inside, is_argument=True))
        for op in ops:
            if isinstance(op, CallLike):
                others += self._of_call(op, usage)
            for value in filter(allocation_of, buffers_among(op.results)):
                home, obstacle = Home.HEAP if is_heap_allocation(value) else Home.STACK, obstacles.get(value)
                note = f"no arena can take it, since {obstacle.value}" if obstacle else None
                buffer = Buffer(home, bytes_of(value), usage.held(value), op.loc, value.type, note=note)
                allocations.append(buffer.size.times(runs_of(op, self._cycles)))
                if inside := _buffers_inside(value, usage):
                    arenas.append(Arena(buffer, inside, is_argument=False))
                else:
                    others.append(buffer)
        return Account(function, ops, allocations, copies_in(function), arenas, others)

    def _of_call(self, call: CallLike, usage: Usage) -> Iterator[Buffer]:
        callee, time = self._program.definition(call, call.callee_name), usage.timeline.periods[call].first
        for amount in self._held_by.get(callee, ()):
            yield Buffer(Home.CALLEE, amount, Period(time, time), call.loc)
        summary = self._program.summaries.get(callee) if callee else None
        for result in buffers_among(call.results):
            if not (summary and summary.returned) or usage.is_freed(result):
                # During the call it is part of what the callee holds.
                period = Period(time + 1, usage.held(result).last)
                yield Buffer(Home.HEAP, bytes_of(result), period, call.loc, result.type, note="a call returns it")


def _buffers_inside(memory: Value, usage: Usage) -> list[Buffer]:
    """None unless `memory` is an arena. Views that share bytes while both are live are not separate buffers."""
    offsets = views_into(memory)
    if any(map(usage.is_carried, offsets)):
        return []
    buffers = [
        Buffer(Home.ARENA, bytes_of(view), usage.needed(view), view.loc, view.type, offset)
        for view, offset in offsets.items()
    ]
    if find_fault([buffer.item for buffer in buffers], list(offsets.values()), bytes_of(memory).factor):
        return []
    return sorted(buffers, key=lambda buffer: (buffer.period, buffer.offset))
