"""The copies in a program: what each one moves, and why."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow, buffers_among
from mlopt.analysis.graphs import Joined
from mlopt.analysis.loops import Cycles
from mlopt.analysis.manager import Analyses
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces import ViewLike
from mlopt.interfaces.copy_reasons import CopyLike, CopyReason, Witness
from mlopt.ir import BaseMemRefType, Operation, Value
from mlopt.memory.reports.amounts import Amount, bytes_of, runs_of
from mlopt.memory.reports.gauge import Gauge

_ONTO_ITSELF = CopyReason("a buffer that was updated in place is copied onto itself", "end with --cse --canonicalize")


class Copy(NamedTuple):
    op: Operation
    type: BaseMemRefType
    size: Amount
    runs: Amount
    cause: CopyReason
    witnesses: tuple[Witness, ...]

    @property
    def moved(self) -> Amount:
        return self.size.times(self.runs)


def explain_the_rest(root: Operation, reason: CopyReason) -> None:
    """Give `reason` to each copy that has none."""
    for op in root.find_all(CopyLike):
        op.copy_reason = op.copy_reason or reason


def copies_in(root: Operation, gauge: Gauge) -> list[Copy]:
    """Those between buffers, in order. All must have a reason by now."""
    ops = [op for op in root.find_all(CopyLike) if len(buffers_among(_ends(op))) == 2]
    cycles, identities = Cycles(), _Identities(root)
    copies = []
    for op in ops:
        assert op.copy_reason
        (source, target), runs = _ends(op), runs_of(op, cycles)
        reason = _ONTO_ITSELF if identities.are_same(source, target) else op.copy_reason
        end = min(target, source, key=lambda end: bytes_of(end).unknowns)
        type = end.type_as(BaseMemRefType)
        copies.append(Copy(op, type, gauge.bytes_of(end), runs, reason._replace(witnesses=()), reason.witnesses))
    return copies


def by_cause(copies: Iterable[Copy]) -> list[list[Copy]]:
    """The groups and their members, largest first."""
    groups: defaultdict[CopyReason, list[Copy]] = defaultdict(list)
    for copy in sorted(copies, key=lambda copy: -copy.moved.weight):
        groups[copy.cause].append(copy)
    return sorted(groups.values(), key=lambda group: -sum(copy.moved.weight for copy in group))


def _ends(copy: Operation) -> list[Value]:
    return [*copy.operands, *copy.results][:2]


class _Identities:
    """Sees through the casts, loops and branches that only hand one buffer on."""

    def __init__(self, root: Operation) -> None:
        flow = BufferFlow(root, Analyses())

        def is_handed_on(value: Value) -> bool:
            is_view = isinstance(value.op, ViewLike) and not isinstance(value.op, memref.CastOp)
            return value in flow.forwarded and not is_view

        # Two origins are enough to know that there is no single one.
        self._origins = Joined[Value, tuple[Value, ...]](
            lambda value: flow.sources[value] if is_handed_on(value) else (),
            lambda value: () if is_handed_on(value) else (value,),
            lambda some, others: tuple(dict.fromkeys(some + others))[:2],
        )

    def _origin(self, value: Value) -> Value:
        origins = self._origins[value]
        return origins[0] if len(origins) == 1 else value

    def are_same(self, a: Value, b: Value) -> bool:
        while (a := self._origin(a)) is not (b := self._origin(b)):
            left, right = a.defined_by(memref.SubViewOp), b.defined_by(memref.SubViewOp)
            if not (left and right and left.slice == right.slice):
                return False
            a, b = left.source, right.source
        return True
