"""Numbers of bytes, some of which only the run can tell."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from mlopt.analysis.loops import Cycles, is_loop
from mlopt.analysis.sizes import byte_size
from mlopt.interfaces import LoopLike, data_layout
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
    trips = [count for loop in op.ancestors() if isinstance(loop, LoopLike) for count in loop.trip_counts]
    trips += [None for outer in op.ancestors() if is_loop(outer) and not isinstance(outer, LoopLike)]
    trips += [None for each in (op, *op.ancestors()) if each.block and cycles.around(each.block)]
    return _product(trips)


def _product(numbers: list[int | None]) -> Amount:
    known = [number for number in numbers if number is not None and number != DYNAMIC]
    return Amount(prod(known), len(numbers) - len(known))
