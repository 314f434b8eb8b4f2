"""Numbers of bytes, some of which only the run can tell."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from mlopt.analysis.loops import Cycles, is_loop
from mlopt.analysis.sizes import byte_size
from mlopt.dialects.affine.ops import AffineForOp
from mlopt.dialects.scf.ops import ForallOp, ForOp, ParallelOp
from mlopt.interfaces import data_layout
from mlopt.ir import DYNAMIC, MemRefType, Operation, ShapedType, Value


class Amount(NamedTuple):
    """`factor` times `unknowns` numbers that are dynamic."""

    factor: int
    unknowns: int = 0

    @property
    def exact(self) -> int | None:
        return None if self.unknowns and self.factor else self.factor

    def times(self, other: "Amount") -> "Amount":
        return Amount(self.factor * other.factor, self.unknowns + other.unknowns)


class Total(NamedTuple):
    """The sum of the amounts that are exact, and how many others there are."""

    static: int
    num_dynamic: int


def total(amounts: Iterable[Amount]) -> Total:
    exact = [amount.exact for amount in amounts]
    return Total(sum(filter(None, exact)), exact.count(None))


def bytes_of(buffer: Value) -> Amount:
    type = buffer.type_as(ShapedType)
    element = byte_size(type.element, data_layout(buffer))
    return _product([element, *(type.shape if isinstance(type, MemRefType) else [None])])


def runs_of(op: Operation, cycles: Cycles) -> Amount:
    """How often `op` runs in one call of its function, if every branch that leads to it is taken."""
    trips = [count for outer in op.ancestors() if is_loop(outer) for count in _trip_counts(outer)]
    trips += [None for each in (op, *op.ancestors()) if each.block and cycles.around(each.block)]
    return _product(trips)


def _trip_counts(loop: Operation) -> list[int | None]:
    if isinstance(loop, ForOp | AffineForOp):
        return [loop.trip_count]
    return loop.trip_counts if isinstance(loop, ForallOp | ParallelOp) else [None]


def _product(numbers: list[int | None]) -> Amount:
    known = [number for number in numbers if number is not None and number != DYNAMIC]
    return Amount(prod(known), len(numbers) - len(known))
