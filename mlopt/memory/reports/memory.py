"""The buffers of each function: where they are, when they are live, and how much that adds up to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from mlopt.analysis.aliases import allocation_of, buffers_among, is_heap_allocation
from mlopt.analysis.loops import Cycles
from mlopt.analysis.manager import Analyses
from mlopt.analysis.order import Period
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import CallLike
from mlopt.ir import Location, Operation, Type, Value
from mlopt.memory.planning.arenas import views_into
from mlopt.memory.planning.temporaries import obstacles_in
from mlopt.memory.planning.usage import Usage, usages_in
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


@dataclass(frozen=True)
class Account:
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

    @property
    def locations(self) -> list[Location]:
        """Of its buffers and copies."""
        return [*(buffer.loc for buffer in self.buffers), *(copy.op.loc for copy in self.copies)]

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

    @cached_property
    def held_in_a_call(self) -> list[Amount]:
        """What a call adds to the caller's memory while it lasts."""
        dynamic = max((it.size for it in self.others if it.size.exact is None), default=Amount(0))
        return [amount for amount in (Amount(self.footprint(with_arguments=False)), dynamic) if amount.factor]


def accounts_of(root: Operation) -> list[Account]:
    """For each function with a body, in order."""
    accounts: dict[FuncOp, Account] = {}
    for usage in usages_in(root, Analyses()):
        accounts[usage.function] = _account(usage, accounts)
    return [accounts[function] for function in root.find_all(FuncOp) if function in accounts]


def _account(usage: Usage, callees: Mapping[FuncOp, Account]) -> Account:
    function, ops, obstacles, cycles = usage.function, usage.ops, obstacles_in(usage), Cycles()
    allocations, arenas, others = list[Amount](), list[Arena](), list[Buffer]()
    for argument in buffers_among(function.body.entry.args):
        whole = Buffer(Home.ARENA, bytes_of(argument), Period(0, len(ops) - 1), argument.loc)
        if inside := _buffers_inside(argument, usage):
            arenas.append(Arena(whole, inside, is_argument=True))
    for time, op in enumerate(ops):
        if isinstance(op, CallLike):
            others += _buffers_of_call(op, time, usage, callees)
        for value in filter(allocation_of, buffers_among(op.results)):
            home, obstacle = Home.HEAP if is_heap_allocation(value) else Home.STACK, obstacles.get(value)
            note = f"no arena can take it, since {obstacle.value}" if obstacle else None
            buffer = Buffer(home, bytes_of(value), usage.held(value), op.loc, value.type, note=note)
            allocations.append(buffer.size.times(runs_of(op, cycles)))
            if inside := _buffers_inside(value, usage):
                arenas.append(Arena(buffer, inside, is_argument=False))
            else:
                others.append(buffer)
    return Account(function, ops, allocations, copies_in(function), arenas, others)


def _buffers_of_call(call: CallLike, time: int, usage: Usage, callees: Mapping[FuncOp, Account]) -> Iterator[Buffer]:
    callee = usage.callees[call]
    for amount in callees[callee.function].held_in_a_call if callee and callee.function in callees else ():
        yield Buffer(Home.CALLEE, amount, Period(time, time), call.loc)
    may_return_operand = callee and callee.operands_in(call, callee.returned)
    for result in buffers_among(call.results):
        if not may_return_operand or usage.ranges.is_freed(result):
            # During the call it is part of what the callee holds.
            period = Period(time + 1, usage.held(result).last)
            yield Buffer(Home.HEAP, bytes_of(result), period, call.loc, result.type, note="a call returns it")


def _buffers_inside(memory: Value, usage: Usage) -> list[Buffer]:
    """None unless `memory` is an arena. Views that share bytes while both are live are not separate buffers."""
    offsets = views_into(memory)
    sizes = {view: usage.sizes.bytes_at_bounds(view) for view in offsets}
    if any(map(usage.ranges.is_carried, offsets)) or None in sizes.values():
        return []
    buffers = [
        Buffer(Home.ARENA, Amount(sizes[view] or 0), usage.needed(view), view.loc, view.type, offset)
        for view, offset in offsets.items()
    ]
    if find_fault([buffer.item for buffer in buffers], list(offsets.values()), bytes_of(memory).factor):
        return []
    return sorted(buffers, key=lambda buffer: (buffer.period, buffer.offset))
