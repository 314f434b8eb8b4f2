"""StableHLO's tensors as plain arrays: it has no undefined elements."""

from collections.abc import Iterable, Sequence
from math import prod

import numpy as np

from mlopt.dialects.stablehlo.ops import Sliding, category_of
from mlopt.interp import Array, Data, Fault, Machine, Runtime, numbers_of
from mlopt.interp.data import Index, require_room
from mlopt.interp.reshaping import require_sizes
from mlopt.ir import Type, Value, element_type


def read(run: Machine, value: Value) -> Array:
    return np.asarray(run.array(value, "a StableHLO op"))


def read_all(run: Machine, values: Iterable[Value]) -> list[Array]:
    return [read(run, value) for value in values]


def as_results(arrays: Iterable[Array]) -> list[Runtime]:
    return [Data(array) for array in arrays]


def checked_shape(sizes: Sequence[int]) -> tuple[int, ...]:
    require_sizes(sizes)
    require_room(prod(sizes), np.dtype(np.float32))
    return tuple(sizes)


def widened(array: Array, type: Type) -> Array:
    """Floats and complex numbers in double precision, so that a result is rounded only once."""
    wide = {"float": np.float64, "complex": np.complex128}.get(category_of(type) or "")
    return array.astype(wide) if wide else array


def converted(array: Array, source: Type, target: Type) -> Array:
    if element_type(source) is element_type(target):
        return array
    numbers, old, new = numbers_of(target), category_of(source), category_of(target)
    if old == "complex" and new != "complex":
        array, old = np.real(array), "float"
    if old == "float":
        array = array.astype(np.float64)
    if new == "boolean":
        return np.asarray(array != 0)
    if old == "float" and new in ("signed", "unsigned"):
        low = -(1 << numbers.width - 1) if new == "signed" else 0
        high, whole = low + (1 << numbers.width) - 1, np.nan_to_num(np.trunc(array))
        inside = np.where(whole >= float(high + 1), 0, np.maximum(whole, float(low))).astype(numbers.dtype)
        return np.where(whole >= float(high + 1), numbers.wrap(high), inside)
    return numbers.wrap(array.astype(np.uint8) if old == "boolean" else array)


def padded(array: Array, value: Array, margins: Sequence[Sequence[int]], interior: Sequence[int]) -> Array:
    for axis, ((low, high), gap) in enumerate(zip(margins, interior, strict=True)):
        if gap < 0:
            raise Fault(f"negative interior padding {gap}")
        if low or high or gap:
            size = array.shape[axis]
            length = low + size + max(size - 1, 0) * gap + high
            result = np.full(checked_shape((*array.shape[:axis], length, *array.shape[axis + 1 :])), value, array.dtype)
            places = low + np.arange(size) * (gap + 1)
            kept = (places >= 0) & (places < length)
            np.moveaxis(result, axis, 0)[places[kept]] = np.moveaxis(array, axis, 0)[kept]
            array = result
    return array


class Windows:
    """The windows that slide over the last dimensions of an array that has been padded."""

    def __init__(self, shape: Sequence[int], sizes: Sequence[int], sliding: Sliding) -> None:
        if min((*sliding.strides, *sliding.window_dilations), default=1) < 1:
            raise Fault("a stride or a dilation is not positive")
        self._steps = list(zip(sliding.strides, sliding.window_dilations, strict=True))
        self.counts = tuple(
            len(range(0, extent - (size - 1) * dilation, stride))
            for extent, size, (stride, dilation) in zip(shape, sizes, self._steps, strict=True)
        )

    def at(self, array: Array, offset: Sequence[int]) -> Array:
        """The element at this offset of every window."""
        parts = zip(offset, self.counts, self._steps, strict=True)
        index: Index = (..., *(slice(at * gap, at * gap + count * step, step) for at, count, (step, gap) in parts))
        return np.asarray(array[index])
