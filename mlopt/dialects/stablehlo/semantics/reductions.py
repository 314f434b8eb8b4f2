"""The ops whose region works on single elements."""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.ops import Sliding
from mlopt.dialects.stablehlo.semantics.arrays import Windows, as_results, checked_shape, converted, padded, read_all
from mlopt.dialects.stablehlo.semantics.regions import ElementFunction
from mlopt.interp import Array, Data, Machine, Runtime, numbers_of, require_same_shape, semantics
from mlopt.ir import Block, Value

_RUNNING_TOTALS = {"add": np.add, "multiply": np.multiply}
"""`accumulate` is quick, and unlike `reduce` it works in order."""


def read_alike(run: Machine, values: Sequence[Value]) -> list[Array]:
    arrays = read_all(run, values)
    for array in arrays:
        require_same_shape("the inputs", arrays[0].shape, array.shape)
    checked_shape(arrays[0].shape)
    return arrays


def read_promoted(run: Machine, values: Sequence[Value], results: Sequence[Value]) -> list[Array]:
    """The values, which have one shape, each in the element type of its result."""
    parts = zip(read_alike(run, values), values, results, strict=True)
    return [converted(array, value.type, result.type) for array, value, result in parts]


@semantics
def reduce(op: ops.ReduceOp, run: Machine) -> list[Runtime]:
    inputs, totals = (read_promoted(run, values, op.results) for values in (op.inputs, op.init_values))
    reduced, shape = sorted(op.dimensions), inputs[0].shape
    kept = [shape[dim] for dim in ops.other_dims(len(shape), reduced)]
    count = prod(shape[dim] for dim in reduced)
    rows = [np.moveaxis(array, reduced, range(len(reduced))).reshape(count, *kept) for array in inputs]
    totals = [np.broadcast_to(total, kept) for total in totals]
    combiner = ops.sole_combiner(op.body.entry)
    if combiner and (ufunc := _RUNNING_TOTALS.get(combiner.function)):
        running = ufunc.accumulate(np.concatenate([totals[0][None], rows[0]]), dtype=rows[0].dtype)
        return [Data(numbers_of(op.results[0].type).wrap(running[-1]))]
    body = ElementFunction(run, op.body.entry)
    for items in zip(*rows, strict=True):
        totals = body(*totals, *items)
    return as_results(totals)


def reduce_windows(
    body: ElementFunction,
    inputs: Sequence[Array],
    inits: Sequence[Array],
    sizes: Sequence[int],
    margins: Sequence[Sequence[int]],
    sliding: Sliding,
) -> list[Runtime]:
    gaps = [dilation - 1 for dilation in sliding.base_dilations]
    inputs = [padded(array, init, margins, gaps) for array, init in zip(inputs, inits, strict=True)]
    windows = Windows(inputs[0].shape, sizes, sliding)
    totals = [np.broadcast_to(init, windows.counts) for init in inits]
    for offset in np.ndindex(*sizes) if all(windows.counts) else ():
        totals = body(*totals, *(windows.at(array, offset) for array in inputs))
    return as_results(totals)


@semantics
def reduce_window(op: ops.ReduceWindowOp, run: Machine) -> list[Runtime]:
    inputs, inits = (read_promoted(run, values, op.results) for values in (op.inputs, op.init_values))
    body = ElementFunction(run, op.body.entry)
    return reduce_windows(body, inputs, inits, op.window_dimensions, op.margins, op.sliding)


@semantics
def select_and_scatter(op: ops.SelectAndScatterOp, run: Machine) -> Data:
    """Elements go by their row-major positions. Padding has the position -1, and is never selected."""
    (operand,) = read_alike(run, [op.operand])
    (source,), (init,) = (read_promoted(run, [value], op.results) for value in (op.source, op.init_value))
    positions = padded(np.arange(operand.size).reshape(operand.shape), np.asarray(-1), op.margins, [0] * operand.ndim)
    windows, elements = Windows(positions.shape, op.window_dimensions, op.sliding), operand.ravel()
    require_same_shape("the source and the windows", source.shape, windows.counts)
    keeps, combine = ElementFunction(run, op.select.entry), ElementFunction(run, op.scatter.entry)
    selected = np.full(windows.counts, -1)
    for offset in np.ndindex(*op.window_dimensions) if operand.size and source.size else ():
        rival = windows.at(positions, offset)
        (stays,) = keeps(elements[selected], elements[rival])
        selected = np.where((rival < 0) | ((selected >= 0) & stays), selected, rival)
    result = np.full(operand.size, init, init.dtype)
    for position, item in zip(selected.flat, source.flat, strict=True):
        if position >= 0:
            (result[position],) = combine(result[position], item)
    return Data(result.reshape(operand.shape))


def _exchanges(count: int) -> Iterator[tuple[Array, Array]]:
    """Batcher's sorting network, in rounds: the pairs of places to put in order."""
    top = 1 << (count - 1).bit_length() >> 1 if count else 0
    places, bit = np.arange(count), top
    while bit:
        distance, span, wanted = bit, top, 0
        while distance:
            lower = places[(places & bit == wanted) & (places + distance < count)]
            yield lower, lower + distance
            distance, span, wanted = span - bit, span >> 1, bit
        bit >>= 1


def sorted_along(run: Machine, comparator: Block, inputs: Sequence[Array], axis: int) -> list[Array]:
    """Elements of which neither precedes the other keep their order."""
    precedes = ElementFunction(run, comparator)
    origins = np.broadcast_to(np.arange(inputs[0].shape[axis]), np.moveaxis(inputs[0], axis, -1).shape)
    rows = [np.moveaxis(array, axis, -1).copy() for array in inputs] + [origins.copy()]
    for lower, upper in _exchanges(origins.shape[-1]):
        *pairs, (first, second) = [(row[..., lower], row[..., upper]) for row in rows]
        (forward,), (backward,) = (precedes(*(x for pair in pairs for x in pair[::step])) for step in (1, -1))
        swaps = np.where(forward == backward, second < first, backward)
        for row, (a, b) in zip(rows, [*pairs, (first, second)], strict=True):
            row[..., lower], row[..., upper] = np.where(swaps, b, a), np.where(swaps, a, b)
    return [np.moveaxis(row, -1, axis) for row in rows[:-1]]


@semantics
def sort(op: ops.SortOp, run: Machine) -> list[Runtime]:
    return as_results(sorted_along(run, op.comparator.entry, read_alike(run, op.inputs), op.axis))


@semantics
def map_(op: ops.MapOp, run: Machine) -> list[Runtime]:
    return as_results(ElementFunction(run, op.body.entry)(*read_alike(run, op.inputs)))
