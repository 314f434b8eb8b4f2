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
from mlopt.analysis.symbolic import Parameter
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import DeallocOp, ViewOp
from mlopt.interfaces import CallLike, constant_int
from mlopt.ir import Location, Operation, Type, Value
from mlopt.memory.planning.temporaries import obstacles_in
from mlopt.memory.planning.usage import Usage, usages_in
from mlopt.memory.reports.amounts import Amount, bytes_of, runs_of
from mlopt.memory.reports.copies import Copy, copies_in
from mlopt.memory.reports.gauge import Gauge
from mlopt.packing import Item, extent, find_fault, peak_of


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
    """In its arena, if that is a constant."""
    note: str | None = None
    sample_offset: int | None = None

    def item(self, at_sample: bool = False) -> Item:
        """A dynamic size counts only `at_sample`, and only if it is known there."""
        return Item(*self.period, (self.size.at_sample if at_sample else self.size.exact) or 0)


class Arena(NamedTuple):
    whole: Buffer
    buffers: Sequence[Buffer]
    is_argument: bool

    @property
    def size(self) -> int:
        """This and the peak are at the sample, if any size is dynamic."""
        return self.whole.size.weight

    @property
    def peak(self) -> int:
        return peak_of(buffer.item(at_sample=True) for buffer in self.buffers).size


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

    @property
    def has_sample(self) -> bool:
        """Whether some buffer's size is dynamic, and known at the sample."""
        return any(buffer.size.sample is not None for buffer in self.buffers)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Those that the formulas hold."""
        amounts = [*(buffer.size for buffer in self.buffers), *(copy.size for copy in self.copies)]
        formulas = dict.fromkeys(amount.formula for amount in amounts if amount.formula)
        return sorted({it for formula in formulas for it in formula.parameters}, key=lambda it: it.key)

    def peak(self, at_sample: bool = False) -> tuple[int, list[Buffer]]:
        """The first time at which the most bytes are live, and all that is live then, largest first."""
        buffers = self.buffers
        # The sizes that do not count only break ties.
        scale = 1 + sum(buffer.size.factor for buffer in buffers)
        time = peak_of(Item(*it.period, it.item(at_sample).size * scale or it.size.factor) for it in buffers).time
        return time, sorted((it for it in buffers if it.period.holds(time)), key=lambda it: -it.size.weight)

    def footprint(self, with_arguments: bool = True, at_sample: bool = False) -> int:
        """The most bytes that are held at once. Unlike the peak, it counts all of each arena."""
        return peak_of(buffer.item(at_sample) for buffer in self._held(with_arguments)).size

    @property
    def is_bounded(self) -> bool:
        """Whether no call has a larger footprint than the sample's."""
        return all(buffer.size.at_bounds is not None for buffer in self._held(with_arguments=True))

    def _held(self, with_arguments: bool) -> list[Buffer]:
        return [*(arena.whole for arena in self.arenas if with_arguments or not arena.is_argument), *self.others]

    @cached_property
    def held_in_a_call(self) -> list[Amount]:
        """What a call adds to the caller's memory while it lasts. Formulas would be in the wrong arguments."""
        sizes = (it.size for it in self._held(with_arguments=False) if it.size.exact is None)
        static, dynamic = self.footprint(with_arguments=False), Amount(*max((it[:2] for it in sizes), default=(0, 0)))
        if self.is_bounded:
            most = self.footprint(with_arguments=False, at_sample=True) - static
            dynamic = dynamic._replace(most=most, sample=most)
        return [amount for amount in (Amount(static), dynamic) if amount.factor]


def accounts_of(root: Operation) -> list[Account]:
    """For each function with a body, in order."""
    accounts: dict[FuncOp, Account] = {}
    for usage in usages_in(root, Analyses()):
        accounts[usage.function] = _account(usage, accounts)
    return [accounts[function] for function in root.find_all(FuncOp) if function in accounts]


def _account(usage: Usage, callees: Mapping[FuncOp, Account]) -> Account:
    function, ops, obstacles, cycles = usage.function, usage.ops, obstacles_in(usage), Cycles()
    gauge = Gauge(usage.sizes)
    allocations, arenas, others = list[Amount](), list[Arena](), list[Buffer]()
    for argument in buffers_among(function.body.entry.args):
        whole = Buffer(Home.ARENA, bytes_of(argument), Period(0, len(ops) - 1), argument.loc)
        if arena := _as_arena(argument, whole, usage, gauge):
            arenas.append(arena)
    for time, op in enumerate(ops):
        if isinstance(op, CallLike):
            others += _buffers_of_call(op, time, usage, callees, gauge)
        for value in filter(allocation_of, buffers_among(op.results)):
            home, obstacle = Home.HEAP if is_heap_allocation(value) else Home.STACK, obstacles.get(value)
            note = f"no arena can take it, since {obstacle.value}" if obstacle else None
            buffer = Buffer(home, gauge.bytes_of(value), usage.held(value), op.loc, value.type, note=note)
            allocations.append(buffer.size.times(runs_of(op, cycles)))
            if arena := _as_arena(value, buffer, usage, gauge):
                arenas.append(arena)
            else:
                others.append(buffer)
    return Account(function, ops, allocations, copies_in(function, gauge), arenas, others)


def _buffers_of_call(
    call: CallLike, time: int, usage: Usage, callees: Mapping[FuncOp, Account], gauge: Gauge
) -> Iterator[Buffer]:
    callee = usage.callees[call]
    for amount in callees[callee.function].held_in_a_call if callee and callee.function in callees else ():
        yield Buffer(Home.CALLEE, amount, Period(time, time), call.loc)
    may_return_operand = callee and callee.operands_in(call, callee.returned)
    for result in buffers_among(call.results):
        if result not in usage.forwarded and (not may_return_operand or usage.ranges.is_freed(result)):
            # During the call it is part of what the callee holds.
            period = Period(time + 1, usage.held(result).last)
            yield Buffer(Home.HEAP, gauge.bytes_of(result), period, call.loc, result.type, note="a call returns it")


def _as_arena(memory: Value, whole: Buffer, usage: Usage, gauge: Gauge) -> Arena | None:
    """An arena is used only through views, and those that are live at once share no bytes at the sample."""
    users = [op for op in memory.users if not isinstance(op, DeallocOp)]
    views = [op for op in users if isinstance(op, ViewOp) and not usage.ranges.is_carried(op.result)]
    if not views or len(views) != len(users):
        return None
    buffers = [_buffer_in_arena(view, usage, gauge) for view in views]
    if any(buffer.size.at_sample is None or buffer.sample_offset is None for buffer in buffers):
        return None
    items, offsets = [it.item(at_sample=True) for it in buffers], [it.sample_offset or 0 for it in buffers]
    if memory.op is None and whole.size.exact is None:
        # The caller chooses its size, and need give no more than the buffers take.
        whole = whole._replace(size=whole.size._replace(sample=extent(items, offsets)))
    if whole.size.at_sample is None or find_fault(items, offsets, whole.size.at_sample):
        return None
    return Arena(whole, sorted(buffers, key=lambda it: (it.period, it.sample_offset)), is_argument=memory.op is None)


def _buffer_in_arena(view: ViewOp, usage: Usage, gauge: Gauge) -> Buffer:
    value, offset = view.result, constant_int(view.byte_shift)
    at_sample = gauge.integer_at_sample(view.byte_shift) if offset is None else offset
    return Buffer(Home.ARENA, gauge.bytes_of(value), usage.needed(value), view.loc, value.type, offset, None, at_sample)
