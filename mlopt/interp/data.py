"""Scalars, vectors and tensors: arrays that know which of their elements are undefined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from mlopt.interp.faults import Unrunnable
from mlopt.interp.numbers import Array

MARK = np.uint32
"""0 for a defined element. Otherwise it numbers the op that left the element uninitialised or made it poison."""

Index = Any
"""A NumPy index whose bounds have been checked."""


MAX_BYTES = 2**32
"""The largest buffer or tensor that is given memory."""


def require_room(count: int, dtype: np.dtype[np.generic]) -> None:
    if count * dtype.itemsize > MAX_BYTES:
        raise Unrunnable(f"cannot hold {count} elements: the limit is {MAX_BYTES >> 30} GiB at a time")


class Data:
    """A value. `marks` has the shape of `array`, or is None if every element is defined."""

    __slots__ = ("array", "marks")

    def __init__(self, array: Array, marks: Array | None = None) -> None:
        self.array = array
        self.marks = marks

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def all_marks(self) -> Array:
        return np.zeros(self.shape, MARK) if self.marks is None else self.marks

    def moved(self, move: Callable[[Array], Array]) -> Data:
        """Rearranged by a function that only moves, repeats or drops elements."""
        array = np.asarray(move(self.array), self.array.dtype)
        return Data(array, None if self.marks is None else unless_clear(move(self.marks)))

    def reshape(self, shape: Sequence[int]) -> Data:
        return self.moved(lambda array: array.reshape(shape))

    def transpose(self, order: Sequence[int]) -> Data:
        return self.moved(lambda array: array.transpose(order))

    def broadcast(self, shape: tuple[int, ...]) -> Data:
        return self if self.shape == shape else self.moved(lambda array: np.broadcast_to(array, shape))

    def read(self, index: Index = ...) -> Data:
        array = np.asarray(self.array[index], self.array.dtype)
        return Data(array, None if self.marks is None else unless_clear(self.marks[index]))

    def copy(self) -> Data:
        require_room(self.array.size, self.array.dtype)
        return Data(np.array(self.array, order="C"), None if self.marks is None else np.array(self.marks))

    def write(self, index: Index, data: Data) -> None:
        """Values are shared, so only a `copy` that has not yet become one may be written."""
        self.array[index] = data.array[()]
        if self.marks is not None or data.marks is not None:
            self.marks = self.all_marks
            self.marks[index] = 0 if data.marks is None else data.marks

    def updated(self, index: Index, data: Data) -> Data:
        copy = self.copy()
        copy.write(index, data)
        return copy


def unless_clear(marks: Array) -> Array | None:
    return marks if np.count_nonzero(marks) else None


def computed(array: Array, operands: Iterable[Data]) -> Data:
    """A result whose elements are undefined wherever those of an operand are."""
    marks = [operand.marks for operand in operands if operand.marks is not None]
    return Data(array, np.broadcast_to(reduce(np.maximum, marks), array.shape) if marks else None)


def joined(join: Callable[[list[Array]], Array], parts: Sequence[Data]) -> Data:
    """Like `Data.moved`, for a function of several arrays."""
    array = np.asarray(join([part.array for part in parts]), parts[0].array.dtype)
    if all(part.marks is None for part in parts):
        return Data(array)
    return Data(array, unless_clear(join([part.all_marks for part in parts])))


def chosen(condition: Data, if_true: Data, if_false: Data) -> Data:
    """An element that is not chosen may be undefined."""
    picked = joined(lambda arrays: np.where(condition.array, arrays[0], arrays[1]), [if_true, if_false])
    return computed(picked.array, [picked, condition])


def index_data(index: Any) -> Data:
    return Data(np.asarray(index, np.int64))


def bool_data(flag: Any) -> Data:
    return Data(np.asarray(flag, bool))
