"""Finding iterations of a parallel loop that depend on their order."""

from typing import Literal

import numpy as np

from mlopt.interp.faults import Fault, spell_index
from mlopt.interp.numbers import Array
from mlopt.ir import Operation

Access = Literal["read", "write", "atomic update"]

_CONFLICTS: dict[Access, tuple[Access, ...]] = {
    "read": ("write", "atomic update"),
    "write": ("write", "read", "atomic update"),
    "atomic update": ("write", "read"),
}


class Races:
    """Watches one execution of a parallel loop, whose iterations run one after another.

    Accesses are numbered from 1, and each cell keeps the number of its first access of each kind. So a
    cell was touched by another iteration just if that number is below the current iteration's first.
    """

    def __init__(self, loop: Operation) -> None:
        self._loop = loop
        self._accesses: list[tuple[Operation, tuple[int, ...]]] = []
        self._first: dict[tuple[object, Access], Array] = {}
        self._iteration: tuple[int, ...] = ()
        self._earlier = 0

    def begin(self, iteration: tuple[int, ...]) -> None:
        self._iteration, self._earlier = iteration, len(self._accesses)

    def record(self, op: Operation, access: Access, storage: object, size: int, cells: Array) -> None:
        """Note that `op` touches some of the `size` cells of `storage`."""
        for kind in _CONFLICTS[access]:
            if (first := self._first.get((storage, kind))) is not None:
                numbers = np.ravel(first[cells])
                numbers = numbers[(numbers > 0) & (numbers <= self._earlier)]
                if numbers.size:
                    raise self._race(access, kind, *self._accesses[numbers[0] - 1])
        self._accesses.append((op, self._iteration))
        if (first := self._first.get((storage, access))) is None:
            first = self._first[storage, access] = np.zeros(size, np.uint32)
        first[cells] = np.where(first[cells], first[cells], len(self._accesses))

    def _race(self, access: Access, earlier: Access, other: Operation, iteration: tuple[int, ...]) -> Fault:
        fault = Fault(
            f"race: this {access} in iteration {spell_index(self._iteration)} touches the same element "
            f"as the {earlier} in iteration {spell_index(iteration)}"
        )
        return fault.hint(f"the other {earlier}", other.loc.span).hint("the parallel loop", self._loop.loc.span)
