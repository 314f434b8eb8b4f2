"""Gives dynamic amounts their formulas, and their numbers at one point.

That point is the *sample*: each dimension of an argument is at its bound, or at `SAMPLE_SIZE` if it has none.
"""

from mlopt.analysis.sizes import byte_size
from mlopt.analysis.symbolic import Formula, Parameter, SymbolicSizes, largest
from mlopt.analysis.symbolic.formulas import Applied, Atom
from mlopt.analysis.symbolic.intervals import Interval, apply_to_intervals
from mlopt.interfaces import data_layout
from mlopt.ir import MemRefType, Value
from mlopt.memory.reports.amounts import Amount, bytes_of

SAMPLE_SIZE = 128


def sample_of(parameter: Parameter) -> int:
    return SAMPLE_SIZE if parameter.bound is None else parameter.bound


class Gauge:
    def __init__(self, sizes: SymbolicSizes) -> None:
        self._sizes = sizes
        self._largest: dict[Formula, int | None] = {}
        self._samples: dict[Atom, Interval] = {}
        """Each offset of an arena holds those below it, so they share the work."""

    def bytes_of(self, buffer: Value) -> Amount:
        """In a loop, the most that any trip needs."""
        amount, type = bytes_of(buffer), buffer.type
        if amount.exact is not None or not isinstance(type, MemRefType):
            return amount
        if isinstance(type.element, MemRefType) or byte_size(type.element, data_layout(buffer)) is None:
            return amount
        if not (formula := self._sizes.most_bytes(buffer)).is_known:
            return amount._replace(depends_on_data=not self._sizes.bytes(buffer).is_known)
        if formula not in self._largest:
            self._largest[formula] = largest(formula)
        most = self._largest[formula]
        return amount._replace(formula=formula, most=most, sample=self._at_sample(formula) if most is None else most)

    def integer_at_sample(self, value: Value) -> int | None:
        return self._at_sample(self._sizes.integer(value))

    def _at_sample(self, formula: Formula) -> int | None:
        if not formula.is_known:
            return None
        samples = self._samples
        for atom in formula.atoms(samples):
            if isinstance(atom, Applied):
                operands = [operand.range_given(samples.__getitem__) for operand in atom.operands]
                samples[atom] = apply_to_intervals(atom.operator, operands)
            elif isinstance(atom, Parameter):
                samples[atom] = Interval(sample_of(atom), sample_of(atom))
        high = formula.range_given(samples.__getitem__).high
        return high if isinstance(high, int) else None
