"""Checked indices and slices, and affine expressions over integers or arrays of them."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from mlopt.interfaces import Slice
from mlopt.interp.data import Data, Index, index_data
from mlopt.interp.faults import Fault, spell_index, spell_shape
from mlopt.interp.machine import Machine
from mlopt.interp.memory import Buffer
from mlopt.ir import DYNAMIC, AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMap, AffineSymbol, Value


def evaluate(expr: AffineExpr, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> Any:
    if isinstance(expr, AffineDim):
        return dims[expr.position]
    if isinstance(expr, AffineSymbol):
        return symbols[expr.position]
    if isinstance(expr, AffineConstant):
        return expr.value
    assert isinstance(expr, AffineBinary)
    lhs, rhs = evaluate(expr.lhs, dims, symbols), evaluate(expr.rhs, dims, symbols)
    if expr.kind == "+":
        return lhs + rhs
    if expr.kind == "*":
        return lhs * rhs
    if np.any(rhs < 1 if expr.kind == "mod" else rhs == 0):
        raise Fault(f"'{expr.kind}' by {np.min(rhs)}")
    if expr.kind == "mod":
        return lhs % rhs
    return lhs // rhs if expr.kind == "floordiv" else -(-lhs // rhs)


def apply_map(map: AffineMap, inputs: Sequence[Any]) -> list[Any]:
    symbols = inputs[map.num_dims :]
    return [evaluate(expr, inputs, symbols) for expr in map.results]


def grid(shape: Sequence[int]) -> list[Any]:
    """For each dimension, its index at every point, in a form that broadcasts to `shape`."""
    rank = len(shape)
    return [np.arange(size).reshape((-1,) + (1,) * (rank - dim - 1)) for dim, size in enumerate(shape)]


def vector_index(start: Sequence[int], shape: Sequence[int]) -> list[Any]:
    """The index of each element of a vector that lies along the last dimensions, from `start` on."""
    if prod(shape[: max(len(shape) - len(start), 0)]) > 1:
        raise Fault(f"out of bounds: a vector of {spell_shape(shape)} in a buffer of rank {len(start)}")
    steps = [*[0] * (len(start) - len(shape)), *grid(shape)[max(len(shape) - len(start), 0) :]]
    return [first + step for first, step in zip(start, steps, strict=True)]


def out_of_bounds(shaped: Data | Buffer, message: str) -> Fault:
    message = f"out of bounds: {message}"
    return shaped.allocation.fault(message) if isinstance(shaped, Buffer) else Fault(message)


def checked(shaped: Data | Buffer, index: Sequence[Any]) -> Index:
    """`index`, which has an integer or an array for each leading dimension, once it is seen to be in bounds."""
    for position, size in zip(index, shaped.shape, strict=False):
        if not isinstance(position, np.ndarray) or not position.ndim:
            inside = 0 <= position < size
        else:
            inside = not position.size or (position.min() >= 0 and position.max() < size)
        if not inside:
            raise out_of_bounds(shaped, f"index {_first_outside(index, shaped.shape)} of {spell_shape(shaped.shape)}")
    return tuple(index)


def _first_outside(index: Sequence[Any], shape: Sequence[int]) -> str:
    positions = [array.ravel() for array in np.broadcast_arrays(*index)]
    outside = [(position < 0) | (position >= size) for position, size in zip(positions, shape, strict=False)]
    first = np.argmax(np.any(outside, axis=0))
    return spell_index(int(position[first]) for position in positions)


def element_index(run: Machine, shaped: Data | Buffer, indices: Iterable[Value]) -> Index:
    return checked(shaped, [run.array(index)[()] for index in indices])


def slice_of(run: Machine, shaped: Data | Buffer, part: Slice) -> tuple[list[int], list[int], list[int]]:
    """The offsets, sizes and strides of a slice that lies inside `shaped`."""
    offsets, sizes, strides = (run.indices(numbers, "a slice") for numbers in part)
    for offset, size, stride, bound in zip(offsets, sizes, strides, shaped.shape, strict=False):
        last = offset + (size - 1) * stride
        if size < 0 or not (0 <= offset < bound and 0 <= last < bound if size else 0 <= offset <= bound):
            spelled = "".join(map(spell_index, (offsets, sizes, strides)))
            raise out_of_bounds(shaped, f"slice {spelled} of {spell_shape(shaped.shape)}")
    return offsets, sizes, strides


def slice_index(offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int]) -> Index:
    parts = list(zip(offsets, sizes, strides, strict=True))
    if all(stride > 0 for stride in strides):
        return (*(slice(offset, offset + size * stride, stride) for offset, size, stride in parts), ...)
    return np.ix_(*(offset + np.arange(size) * stride for offset, size, stride in parts))


def kept_dims(sizes: Sequence[int | Value], reduced: Sequence[int]) -> list[int]:
    """The dimensions of a slice that remain in the type `reduced`, which drops some of static size 1."""
    kept: list[int] = []
    for dim, size in enumerate(sizes):
        spare = len(sizes) - dim > len(reduced) - len(kept)
        if not (spare and size == 1 and (len(kept) == len(reduced) or reduced[len(kept)] != 1)):
            kept.append(dim)
    return kept


def sizes_for(run: Machine, shape: Sequence[int], dynamic: Iterable[Value]) -> list[int]:
    """A type's sizes, with its dynamic ones filled in."""
    values = iter(dynamic)
    return [run.index(next(values), "a size") if size == DYNAMIC else size for size in shape]


def dimension(run: Machine, shaped: Value, dim: Value) -> Data:
    shape, position = run.shape(shaped), run.array(dim)
    if (outside := position[(position < 0) | (position >= len(shape))]).size:
        raise Fault(f"out of bounds: dimension {outside[0]} of a value of rank {len(shape)}")
    return index_data(shape).read(position)


def loop_range(lower: int, upper: int, step: int) -> range:
    if step <= 0:
        raise Fault(f"the step is {step}, but must be positive")
    return range(lower, upper, step)
