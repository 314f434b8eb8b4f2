"""Combining many elements into one."""

from collections.abc import Callable

import numpy as np

from mlopt.interp.data import Data, chosen
from mlopt.interp.kernels import KERNELS
from mlopt.interp.machine import Machine
from mlopt.interp.numbers import Floats, Numbers

_NEUTRAL: dict[str, Callable[[int], float]] = {
    **dict.fromkeys(("addi", "addf", "ori", "xori", "maxui"), lambda width: 0),
    **dict.fromkeys(("muli", "mulf"), lambda width: 1),
    **dict.fromkeys(("andi", "minui"), lambda width: -1),
    **dict.fromkeys(("minnumf", "maxnumf"), lambda width: np.nan),
    "minsi": lambda width: (1 << width) // 2 - 1,
    "maxsi": lambda width: (1 << width) // 2,
    "minimumf": lambda width: np.inf,
    "maximumf": lambda width: -np.inf,
}
_OTHER_NAMES = {"maxs": "maxsi", "mins": "minsi", "maxu": "maxui", "minu": "minui"}


class Combiner:
    """One of the kinds of reduction that vector, memref and affine ops name."""

    def __init__(self, run: Machine, kind: str, numbers: Numbers) -> None:
        if kind in ("add", "mul", "and", "or", "xor"):
            kind += "f" if isinstance(numbers, Floats) else "i"
        self._name = _OTHER_NAMES.get(kind, kind)
        self._run = run
        self._numbers = numbers

    @property
    def neutral(self) -> Data:
        return Data(self._numbers.wrap(_NEUTRAL.get(self._name, lambda width: 0)(self._numbers.width)))

    def __call__(self, total: Data, item: Data, mask: Data | None = None) -> Data:
        combined = item if self._name == "assign" else KERNELS[self._name].apply(self._run, self._numbers, total, item)
        return combined if mask is None else chosen(mask, combined, total)

    def fold(self, total: Data, items: Data, dims: list[int], mask: Data | None = None) -> Data:
        """Combine `total` with the items along `dims`, one by one."""
        order = [*dims, *(dim for dim in range(len(items.shape)) if dim not in dims)]
        items, mask = items.transpose(order), mask and mask.reshape(items.shape).transpose(order)
        for point in np.ndindex(items.shape[: len(dims)]):
            total = self(total, items.read(point), mask and mask.read(point))
        return total
