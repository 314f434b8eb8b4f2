"""Numbers of bytes, some of which only the run can tell."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from mlopt.analysis.loops import Cycles, is_loop
from mlopt.analysis.sizes import byte_size
from mlopt.analysis.symbolic import Formula
from mlopt.interfaces import LoopLike, data_layout
from mlopt.ir import DYNAMIC, MemRefType, Operation, ShapedType, Value


class Amount(NamedTuple):
    """`factor` times `unknowns` numbers that are dynamic."""

    factor: int
    unknowns: int = 0
    formula: Formula | None = None
    """This and the rest are what a `Gauge` can add to a dynamic amount."""
    most: int | None = None
    sample: int | None = None
    depends_on_data: bool = False

    @property
    def exact(self) -> int | None:
        return None if self.unknowns and self.factor else self.factor

    @property
    def at_bounds(self) -> int | None:
        return self.most if self.exact is None else self.exact

    @property
    def at_sample(self) -> int | None:
        return self.sample if self.exact is None else self.exact

    @property
    def weight(self) -> int:
        """For ranking. Where nothing else is known, each dynamic number counts as one."""
        return self.factor if self.sample is None else self.sample

    def times(self, runs: "Amount") -> "Amount":
        product = Amount(self.factor * runs.factor, self.unknowns + runs.unknowns, depends_on_data=self.depends_on_data)
        if not (count := runs.exact):
            return product
        most, sample = (None if it is None else it * count for it in (self.most, self.sample))
        return product._replace(formula=self.formula and self.formula * count, most=most, sample=sample)


class Total(NamedTuple):
    static: int
    """The sum of the amounts that are exact."""
    dynamic: list[Amount]

    @property
    def formula(self) -> Formula:
        """The sum of the dynamic amounts that have one."""
        return Formula.sum(term for amount in self.dynamic if amount.formula for term in amount.formula.terms)

    @property
    def at_bounds(self) -> int | None:
        bounds = [amount.most for amount in self.dynamic]
        return None if None in bounds else self.static + sum(filter(None, bounds))

    @property
    def at_sample(self) -> int:
        """Without the amounts of which that is not known."""
        return self.static + sum(amount.sample or 0 for amount in self.dynamic)


def total(amounts: Iterable[Amount]) -> Total:
    amounts = list(amounts)
    return Total(sum(amount.exact or 0 for amount in amounts), [amount for amount in amounts if amount.exact is None])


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
