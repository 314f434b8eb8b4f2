"""Whether two buffers are parts of one allocation.

Each buffer has a set of origins: the values behind it that are not forwarded from another. Buffers with no origin in
common are different allocations, provided that one's origins are all allocated here and none of the other's is unknown.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

from mlopt.analysis.aliases import (
    BufferFlow,
    ViewBases,
    allocation_of,
    buffers_among,
    is_function_argument,
)
from mlopt.analysis.graphs import Joined, postorder
from mlopt.ir import Value


class Kind(IntEnum):
    """What is known of a set of origins. Each kind includes the ones before it."""

    ALLOCATED = 0
    ARGUMENT = 1
    UNKNOWN = 2

    def is_apart_from(self, other: "Kind") -> bool:
        """Whether two different origins of these kinds are different allocations."""
        return min(self, other) is Kind.ALLOCATED and max(self, other) is not Kind.UNKNOWN


class Origins(NamedTuple):
    """Where a buffer may come from. Origins are numbered within each connected `component` of the flow graph."""

    component: Value
    bits: int
    kind: Kind

    def join(self, other: "Origins") -> "Origins":
        return Origins(self.component, self.bits | other.bits, max(self.kind, other.kind))


class OriginAnalysis:
    def __init__(self, flow: BufferFlow, new: Container[Value] = ()) -> None:
        """`new` holds results of calls that are known to be allocations of their own."""
        self._flow, self._new = flow, new
        self._origins: dict[Value, Origins] = {}
        self._bases = ViewBases()

    def of(self, buffer: Value) -> Origins:
        if buffer not in self._origins:
            self._solve_component(buffer)
        return self._origins[buffer]

    def _solve_component(self, start: Value) -> None:
        flow = self._flow
        members = postorder([start], lambda value: buffers_among(flow.sources[value] + flow.targets[value]))
        numbers = {value: n for n, value in enumerate(value for value in members if value not in flow.forwarded)}

        def own(value: Value) -> Origins:
            if value not in numbers:
                return Origins(start, 0, Kind.ALLOCATED)
            foreign = Kind.ARGUMENT if is_function_argument(value) else Kind.UNKNOWN
            return Origins(start, 1 << numbers[value], Kind.ALLOCATED if self._is_allocation(value) else foreign)

        joined = Joined(lambda it: [] if it in self._new else buffers_among(flow.sources[it]), own, Origins.join)
        self._origins.update((member, joined[member]) for member in members)

    def same_allocation(self, a: Value, b: Value) -> bool | None:
        """None if that is not known before run time."""
        a, b = self._bases[a], self._bases[b]
        if a is b:
            return True
        first, second = self.of(a), self.of(b)
        if first.component is second.component and first.bits & second.bits:
            return True if first.bits == second.bits and first.bits.bit_count() == 1 else None
        return False if first.kind.is_apart_from(second.kind) else None

    def may_alias(self, a: Value, b: Value) -> bool:
        a, b = self._bases[a], self._bases[b]
        return self.same_allocation(a, b) is not False and not self._is_newer(a, b) and not self._is_newer(b, a)

    def _is_newer(self, buffer: Value, arg: Value) -> bool:
        """Whether `buffer` is allocated after the block argument `arg` got its value."""
        if arg.op or not buffer.op or not self._is_allocation(buffer):
            return False
        return arg.block.ancestor_of(buffer.op) is not None

    def _is_allocation(self, value: Value) -> bool:
        return value in self._new or allocation_of(value) is not None


class BufferGroup:
    """A list of buffers that can be searched for the aliases of another without trying every pair."""

    def __init__(self, analysis: OriginAnalysis, buffers: Iterable[Value]) -> None:
        self._analysis = analysis
        self._by_component: defaultdict[Value, list[tuple[int, Value]]] = defaultdict(list)
        self._by_kind: defaultdict[Kind, list[tuple[int, Value]]] = defaultdict(list)
        # By component, the origins of at least one member, and of at least two.
        self._once, self._twice = Counter[Value](), Counter[Value]()
        for index, buffer in enumerate(buffers):
            origins = analysis.of(buffer)
            self._twice[origins.component] |= self._once[origins.component] & origins.bits
            self._once[origins.component] |= origins.bits
            self._by_component[origins.component].append((index, buffer))
            self._by_kind[origins.kind].append((index, buffer))

    def candidates(self, buffer: Value, is_member: bool = False) -> Iterable[tuple[int, Value]]:
        """The members, with their positions, that may share an allocation with `buffer`, and some that do not.

        A member may come twice. Late ones come first, since a buffer inherits the origins of those before it.
        """
        origins = self._analysis.of(buffer)
        unrelated = [members for kind, members in self._by_kind.items() if not kind.is_apart_from(origins.kind)]
        overlaps = origins.bits & (self._twice if is_member else self._once)[origins.component]
        return chain(reversed(self._by_component[origins.component]) if overlaps else (), *unrelated)

    def aliases_of(self, buffer: Value) -> list[int]:
        """The positions of the members that may share an allocation with `buffer`."""
        return sorted({index for index, member in self.candidates(buffer) if self._analysis.may_alias(member, buffer)})

    def may_alias(self, buffer: Value, skipping: int | None = None) -> bool:
        """`skipping` is the position of `buffer` itself, if it is a member."""
        candidates = self.candidates(buffer, is_member=skipping is not None)
        return any(index != skipping and self._analysis.may_alias(member, buffer) for index, member in candidates)
