"""What a function does with its buffers: when it touches and frees them, and which get out of its sight."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow, buffers_among, freed_by, join_reachable
from mlopt.analysis.graphs import postorder
from mlopt.dialects.bufferization import ops as bufferization
from mlopt.dialects.builtin.ops import UnrealizedConversionCastOp
from mlopt.dialects.func.ops import FuncOp, ReturnOp
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces import Branch, CallLike, HasEffects, RegionBranch, Symbols, Terminator, ViewLike
from mlopt.ir import Operation, Use, Value
from mlopt.memory.planning.timeline import Period, Timeline
from mlopt.ods import UnregisteredOp

_NEVER = 1 << 62

_PINNING = (
    bufferization.DeallocOp,
    bufferization.ToTensorOp,
    memref.DmaStartOp,
    memref.ExtractAlignedPointerAsIndexOp,
    memref.ReallocOp,
    UnrealizedConversionCastOp,
)
"""These depend on a buffer's address, or leave a way to reach its memory that is no alias."""


class Summary(NamedTuple):
    """What a function may do to its caller's buffers, as positions of arguments."""

    returned: set[int]
    pinned: set[int]
    lent: set[int]


class _Times(NamedTuple):
    """Of a buffer and all its aliases."""

    first_touch: int = _NEVER
    last_touch: int = -1
    last_free: int = -1
    first_block: int = _NEVER
    """The start of the earliest block that receives it as an argument."""

    def join(self, other: "_Times") -> "_Times":
        return _Times(
            min(self.first_touch, other.first_touch),
            max(self.last_touch, other.last_touch),
            max(self.last_free, other.last_free),
            min(self.first_block, other.first_block),
        )


class Program:
    """The functions under `root`, and what each does with its arguments."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._symbols = Symbols()
        self.summaries: dict[FuncOp, Summary] = {}

    def definition(self, user: Operation, name: str | None) -> FuncOp | None:
        function = self._symbols.lookup(user, name) if name is not None else None
        return function if isinstance(function, FuncOp) and not function.is_declaration else None

    def callees(self, function: FuncOp) -> list[FuncOp]:
        called = (self.definition(op, op.callee_name) for op in function.walk() if isinstance(op, CallLike))
        return [callee for callee in called if callee]

    def usages(self) -> Iterator["Usage"]:
        """Callees come first. A function is analysed only when its turn has come, so it may change until then."""
        for function in postorder([f for f in self._root.find_all(FuncOp) if not f.is_declaration], self.callees):
            usage = Usage(function, self)
            self.summaries[function] = usage.summary()
            if self._root.contains(function):
                yield usage


class Usage:
    """Each set of buffers here also holds all that flow to its members."""

    def __init__(self, function: FuncOp, program: Program) -> None:
        self.function = function
        self.timeline = Timeline(function)
        flow = BufferFlow(function)
        self._sources, self._forwarded = flow.sources, flow.forwarded
        self._program = program
        self._returned: list[Value] = []
        self._pinned = list(flow.stored)
        self._lent: list[Value] = []
        self._followed: set[Use] = set()
        self.frees: list[memref.DeallocOp] = []
        for op in self.timeline.ops:
            self._classify(op)
        self._targets: defaultdict[Value, list[Value]] = defaultdict(list)
        for target in buffers_among(self._sources):
            for source in self._sources[target]:
                self._targets[source].append(target)
        self.returned = self._behind(self._returned)
        self.pinned = self._behind(self._pinned)
        """Their address matters, or their memory may be reached or freed in a way that is not followed."""
        self.lent = self._behind(self._lent)
        """Passed to a function whose body is not known, which may use them until they are freed."""
        self.freed = self._behind(free.memref for free in self.frees)
        born = [result for op in self.timeline.ops for result in buffers_among(op.results)]
        self._times = join_reachable(born, lambda value: self._targets.get(value, ()), self._own_times, _Times.join)

    def _classify(self, op: Operation) -> None:
        if isinstance(op, RegionBranch):
            self._followed.update(use for use, _ in op.flows())
        elif isinstance(op, UnregisteredOp):
            # Its regions may run at any later time.
            self._pinned += [operand for nested in op.walk() for operand in nested.operands]
        if isinstance(op, CallLike):
            self._classify_call(op)
        elif isinstance(op, ReturnOp):
            self._returned += op.operands
        elif isinstance(op, memref.DeallocOp):
            self.frees.append(op)
        elif isinstance(op, RegionBranch | Terminator) and not isinstance(op, Branch):
            self._pinned += [use.value for use in op.operand_uses if use not in self._followed]
        elif isinstance(op, _PINNING) or not isinstance(op, HasEffects | Branch):
            self._pinned += op.operands

    def _classify_call(self, call: CallLike) -> None:
        callee = self._program.definition(call, call.callee_name)
        arguments = [use.value for use in call.argument_uses]
        if callee is None:
            self._lent += arguments
        elif (summary := self._program.summaries.get(callee)) is None:
            self._pinned += arguments  # The call is recursive.
        else:
            self._pinned += [arguments[index] for index in summary.pinned]
            self._lent += [arguments[index] for index in summary.lent]
            for result in call.results:
                self._sources[result] = [arguments[index] for index in sorted(summary.returned)]

    def _sources_of(self, value: Value) -> list[Value]:
        return buffers_among(self._sources.get(value, ()))

    def _behind(self, values: Iterable[Value]) -> set[Value]:
        return set(postorder(buffers_among(values), self._sources_of))

    def summary(self) -> Summary:
        groups = (self.returned, self.pinned | self.freed, self.lent)
        return Summary(*({arg.index for arg in self.function.body.entry.args if arg in group} for group in groups))

    def _own_times(self, value: Value) -> _Times:
        touches, frees = [], []
        for use in value.use_set:
            period = self.timeline.periods.get(use.op)
            if period and value in freed_by(use.op):
                frees.append(period.first)
            if period and not isinstance(use.op, memref.DeallocOp) and not _only_views(use):
                touches.append(period.first)
        block = _NEVER if value.op or not value.block.first else self.timeline.period_of(value.block).first
        return _Times(min(touches, default=_NEVER), max(touches, default=-1), max(frees, default=-1), block)

    def _birth(self, buffer: Value) -> int:
        assert buffer.op
        return self.timeline.periods[buffer.op].first

    def is_carried(self, buffer: Value) -> bool:
        """Whether it may still be in use when its op runs again. Only an earlier block's argument could hold it."""
        return self._times[buffer].first_block <= self._birth(buffer)

    def needed(self, buffer: Value) -> Period:
        """When the contents of a buffer that is not carried matter."""
        times, birth = self._times[buffer], self._birth(buffer)
        if times.last_touch < birth:
            return Period(birth, birth)
        last = max(times.last_touch, times.last_free) if buffer in self.lent else times.last_touch
        first = self.timeline.repeats_of(times.first_touch, birth).first
        return Period(max(first, birth), self.timeline.repeats_of(last, birth).last)

    def is_freed(self, buffer: Value) -> bool:
        return self._times[buffer].last_free >= 0

    def held(self, buffer: Value) -> Period:
        """From its allocation to its last free, or else to the end of the function."""
        times, birth = self._times[buffer], self._birth(buffer)
        first = min(birth, times.first_block)
        if buffer in self.returned or not self.is_freed(buffer):
            return Period(first, len(self.timeline.ops) - 1)
        return Period(first, self.timeline.repeats_of(max(times.last_free, times.last_touch, birth), birth).last)

    def freed_with_others(self, buffers: Sequence[Value]) -> set[Value]:
        """The values whose frees must stay, since one of them may free something other than `buffers`."""
        known = set(buffers)
        others = [value for value in self.freed if value not in known and value not in self._forwarded]

        def neighbours(value: Value) -> list[Value]:
            return self._sources_of(value) + [t for t in self._targets.get(value, ()) if t in self.freed]

        return set(postorder(others, neighbours))


def _only_views(use: Use) -> bool:
    return isinstance(use.op, ViewLike) and use.op.view_source is use.value
