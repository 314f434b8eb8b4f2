"""The part of a tensor that an op extracts or inserts, and when two parts are the same or disjoint."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

from mlopt.analysis.graphs import postorder
from mlopt.dialects.affine.applied import Applied
from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith.ops import AddIOp, MulIOp, SubIOp
from mlopt.dialects.tensor.ops import ExtractSliceOp, InsertSliceOp
from mlopt.dialects.vector.ops import TransferReadOp, TransferWriteOp
from mlopt.interfaces import Mixed, constant_int, may_fault
from mlopt.ir import DYNAMIC, AffineBinary, AffineConstant, AffineExpr, Operation, Use, Value

_MAX_TERMS = 8
"""A longer sum counts as a variable of its own, or a chain of additions would take quadratic time."""

_MAX_COMPARED = 64
"""The most subsets that are compared pair by pair, when sorting has not told them apart."""


class Sum(NamedTuple):
    """An index as `constant` plus each value of `terms` times its factor."""

    constant: int
    terms: frozenset[tuple[Value, int]] = frozenset()

    def plus(self, other: "Sum", factor: int = 1) -> "Sum":
        terms = Counter(dict(self.terms))
        terms.update({value: count * factor for value, count in other.terms})
        return Sum(self.constant + other.constant * factor, frozenset(term for term in terms.items() if term[1]))

    def times(self, other: "Sum") -> "Sum | None":
        if self.terms and other.terms:
            return None
        return Sum(0).plus(other, self.constant) if other.terms else Sum(0).plus(self, other.constant)

    def is_at_most(self, other: "Sum") -> bool:
        return self.terms == other.terms and self.constant <= other.constant


Span = tuple[Sum, Sum] | None
"""The first index and one past the last, if they are known."""


class Subset(NamedTuple):
    op: Operation
    whole: Use
    """The tensor that the part comes from or goes into."""
    part: Use | None
    """What an insertion inserts. None for an extraction."""
    spans: tuple[Span, ...]
    identity: Hashable
    """Equal for two ops if inserting what the one extracts changes nothing, and the reverse. None if never."""

    @property
    def is_within_bounds(self) -> bool:
        return _fits(self.spans, self.whole.value.shape) or not may_fault(self.op)

    def is_disjoint_from(self, other: "Subset") -> bool:
        pairs = zip(self.spans, other.spans, strict=True)
        return any(a and b and (a[1].is_at_most(b[0]) or b[1].is_at_most(a[0])) for a, b in pairs)


def _fits(spans: Sequence[Span], shape: Sequence[int]) -> bool:
    return all(
        span and size != DYNAMIC and Sum(0).is_at_most(span[0]) and span[1].is_at_most(Sum(size))
        for span, size in zip(spans, shape, strict=True)
    )


class Subsets:
    """Remembers the sums that it has worked out."""

    def __init__(self) -> None:
        self._sums: dict[Value, Sum] = {}

    def at(self, use: Use) -> Subset | None:
        """The part of the tensor at `use` that its op extracts or replaces, if that is all it does with it."""
        match use.op:
            case ExtractSliceOp() as op:
                return self._slice(op, use, None)
            case InsertSliceOp() as op if use is op.use(InsertSliceOp.dest):
                return self._slice(op, use, op.operand_uses[0])
            case TransferReadOp() as op:
                return self._transfer(op, use, None)
            case TransferWriteOp() as op:
                return self._transfer(op, use, op.operand_uses[0])
        return None

    def _slice(self, op: ExtractSliceOp | InsertSliceOp, whole: Use, part: Use | None) -> Subset:
        rows = tuple(tuple(map(self._sum, row)) for row in zip(*op.slice, strict=True))
        spans = tuple(
            None if step.terms or step.constant < 1 else (start, start.plus(size, step.constant))
            for start, size, step in rows
        )
        return Subset(op, whole, part, spans, (rows, op.part_type))

    def _transfer(self, op: TransferReadOp | TransferWriteOp, whole: Use, part: Use | None) -> Subset:
        vector, map, shape = op.vector_type, op.permutation_map, op.base.type.shape
        starts, widths = (
            tuple(self._sum(i) for i in op.indices),
            dict(zip(map.dim_positions, vector.shape, strict=False)),
        )
        spans = tuple(
            None if vector.is_scalable else (start, start.plus(Sum(widths.get(dim, 1))))
            for dim, start in enumerate(starts)
        )
        # A lane that is masked off or out of bounds reads the padding, whatever was written to it.
        lanes = zip(map.dim_positions, op.in_bounds, strict=True)
        is_exact = not op.is_masked and all(
            in_bounds or (dim is not None and _fits([spans[dim]], [shape[dim]])) for dim, in_bounds in lanes
        )
        return Subset(op, whole, part, spans, (starts, map, vector) if is_exact else None)

    def _sum(self, index: Mixed) -> Sum:
        if isinstance(index, int):
            return Sum(index)
        for value in postorder([index], self._unknown_addends):
            if value not in self._sums:
                found = self._computed(value)
                is_short = found is not None and len(found.terms) <= _MAX_TERMS
                self._sums[value] = found if found and is_short else Sum(0, frozenset({(value, 1)}))
        return self._sums[index]

    def _unknown_addends(self, value: Value) -> list[Value]:
        is_arithmetic = isinstance(value.op, AddIOp | SubIOp | MulIOp | AffineApplyOp)
        return value.op.operands if value.op and is_arithmetic and value not in self._sums else []

    def _computed(self, value: Value) -> Sum | None:
        if (constant := constant_int(value)) is not None:
            return Sum(constant)
        op, sums = value.op, self._sums
        if op is None or not all(operand in sums for operand in op.operands):
            return None
        if isinstance(op, AddIOp | SubIOp):
            return sums[op.lhs].plus(sums[op.rhs], 1 if isinstance(op, AddIOp) else -1)
        if isinstance(op, MulIOp):
            return sums[op.lhs].times(sums[op.rhs])
        return self._applied(Applied(op.map, op.operands), op.map.results[0]) if isinstance(op, AffineApplyOp) else None

    def _applied(self, applied: Applied, expr: AffineExpr) -> Sum | None:
        if isinstance(expr, AffineConstant):
            return Sum(expr.value)
        if operand := applied.operand_of(expr):
            return self._sums[operand]
        assert isinstance(expr, AffineBinary)
        lhs, rhs = self._applied(applied, expr.lhs), self._applied(applied, expr.rhs)
        if lhs is None or rhs is None or expr.kind not in ("+", "*"):
            return None
        return lhs.plus(rhs) if expr.kind == "+" else lhs.times(rhs)


def overlapping(subsets: Sequence[Subset]) -> dict[Operation, set[Operation] | None]:
    """For the op of each subset, the others that may share an element with it. None if they are too many to list."""
    found: dict[Operation, set[Operation] | None] = {}
    groups = [list(subsets)]
    for dim in range(len(subsets[0].spans) if subsets else 0):
        groups = [run for group in groups for run in _runs(group, dim)]
    for group in groups:
        if len(group) > _MAX_COMPARED:
            found.update(dict.fromkeys(subset.op for subset in group))
            continue
        others = {subset.op: set[Operation]() for subset in group}
        for a, b in combinations(group, 2):
            if not a.is_disjoint_from(b):
                others[a.op].add(b.op)
                others[b.op].add(a.op)
        found.update(others)
    return found


def _runs(group: list[Subset], dim: int) -> list[list[Subset]]:
    """Split `group` at the gaps along `dim`, if all its spans there differ by constants only."""
    spans = [(span, subset) for subset in group if (span := subset.spans[dim])]
    if len(spans) < len(group) or len({end.terms for span, _ in spans for end in span}) > 1:
        return [group]
    runs: list[list[Subset]] = []
    reach = 0
    for (start, stop), subset in sorted(spans, key=lambda pair: pair[0][0].constant):
        if not runs or start.constant >= reach:
            runs.append([])
            reach = stop.constant
        runs[-1].append(subset)
        reach = max(reach, stop.constant)
    return runs
