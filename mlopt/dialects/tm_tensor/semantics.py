"""What the ops of the tm_tensor dialect compute. All rows along a dimension go through a body at once."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from mlopt.dialects.tm_tensor import ops
from mlopt.interp import (
    Array,
    Data,
    Fault,
    Machine,
    Runtime,
    chosen,
    is_lanewise,
    joined,
    numbers_of,
    require_same_shape,
    semantics,
)
from mlopt.interp.faults import spell_index, spell_shape
from mlopt.ir import I1, Value


@semantics
def scatter(op: ops.ScatterOp, run: Machine) -> Data:
    updates, result = run.data(op.inputs[0]), run.data(op.outputs[0]).copy()
    indices = numbers_of(op.inputs[1].type).signed(run.array(op.inputs[1]))
    require_same_shape("the indices and the updates", indices.shape, (updates.shape[0], len(op.dimension_map)))
    extents = (1,) * (len(result.shape) - len(updates.shape) + 1) + updates.shape[1:]
    for number, row in enumerate(indices.tolist()):
        given = dict(zip(op.dimension_map, row, strict=True))
        start = [given.get(dim, 0) for dim in range(len(extents))]
        if any(not 0 <= first <= size - n for first, n, size in zip(start, extents, result.shape, strict=True)):
            raise Fault(f"out of bounds: an update at {spell_index(start)} of {spell_shape(result.shape)}")
        part = tuple(slice(first, first + n) for first, n in zip(start, extents, strict=True))
        result.write(part, _apply(op, run, updates.read(number).reshape(extents), result.read(part)))
    return result


@semantics
def scan(op: ops.ScanOp, run: Machine) -> list[Runtime]:
    source, output, accumulator = map(run.data, op.operands)
    require_same_shape("the input and the output", source.shape, output.shape)
    require_same_shape("a row of the input and the accumulator", tuple(op.across(source.shape)), accumulator.shape)
    layers = _layers(source, op.dimension)
    if not layers:
        return [output, accumulator]
    first, *rest = layers if op.inclusive else [accumulator, *layers[:-1]]
    totals = [first]
    for layer in rest:
        totals.append(accumulator := _apply(op, run, totals[-1], layer))
    return [_stacked(totals, op.dimension), accumulator]


@semantics
def sort(op: ops.SortOp, run: Machine) -> list[Runtime]:
    """Merges runs of doubling width. Any other sort would give another result for a body that is no order."""
    tensors = [run.data(value).moved(lambda array: np.moveaxis(array, op.dimension, -1)) for value in op.outputs]
    for tensor in tensors:
        require_same_shape("the outputs", tensors[0].shape, tensor.shape)
    length = tensors[0].shape[-1]
    for width in (2**level for level in range(max(length - 1, 0).bit_length())):
        order = _merged_order(op, run, tensors, width)
        tensors = [_taken(tensor, order) for tensor in tensors]
    return [tensor.moved(lambda array: np.moveaxis(array, -1, op.dimension)) for tensor in tensors]


def _merged_order(op: ops.SortOp, run: Machine, tensors: Sequence[Data], width: int) -> Array:
    """Where each element comes from, once each pair of runs of this width is merged. All pairs advance together."""
    *rows, length = tensors[0].shape
    starts = np.arange(0, length, 2 * width)
    middles, ends = np.minimum(starts + width, length), np.minimum(starts + 2 * width, length)
    left, right = (np.broadcast_to(heads, (*rows, len(starts))) for heads in (starts, middles))

    def in_order(*heads: Array) -> Array:
        elements = (_taken(tensor, np.minimum(head, length - 1)) for tensor in tensors for head in heads)
        return _holds(op, run, *elements)

    steps = []
    for _ in range(min(2 * width, length)):
        takes_right = (right < ends) & ((left >= middles) | (in_order(right, left) & ~in_order(left, right)))
        steps.append(np.where(takes_right, right, left))
        left, right = left + ~takes_right, right + takes_right
    return np.stack(steps, -1).reshape(*rows, len(starts) * len(steps))[..., :length]


@semantics
def topk(op: ops.TopkOp, run: Machine) -> list[Runtime]:
    """Each value goes down the outputs. Where it wins a place, the one that it displaces goes on instead."""
    values, numbers, axis = run.data(op.inputs[0]), numbers_of(op.outputs[1].type), op.dimension
    counted = Data(numbers.wrap(np.indices(values.shape, sparse=True)[axis])).broadcast(values.shape)
    indices, outputs = run.data(op.inputs[1]) if op.inputs[1:] else counted, list(map(run.data, op.outputs))
    require_same_shape("the values and the indices", values.shape, indices.shape)
    require_same_shape("the outputs", outputs[0].shape, outputs[1].shape)
    require_same_shape(
        "the rows of the input and the output", *(tuple(op.across(x.shape)) for x in (values, outputs[0]))
    )
    best, places = (_layers(output, axis) for output in outputs)
    for value, index in zip(_layers(values, axis), _layers(indices, axis), strict=True):
        for rank, (rival, place) in enumerate(zip(best, places, strict=True)):
            wins, loses = _holds(op, run, value, rival), _holds(op, run, rival, value)
            is_earlier = numbers.signed(index.array) < numbers.signed(place.array)
            best[rank], value = _swapped(wins, rival, value)
            places[rank], index = _swapped(wins | ((wins == loses) & is_earlier), place, index)
    return [_stacked(best, axis), _stacked(places, axis)] if best else [*outputs]


def _swapped(where: Array, first: Data, second: Data) -> tuple[Data, Data]:
    condition = Data(np.asarray(where))
    return chosen(condition, second, first), chosen(condition, first, second)


@semantics
def attention(op: ops.AttentionOp, run: Machine) -> Data:
    """A query that may see no key gets zeros, as in PyTorch."""
    query, key, value, *masks = (_real(run, operand) for operand in op.inputs)
    (*batch, queries, depth), (keys, width) = query.shape, value.shape[-2:]
    wanted = [(keys, depth), (keys, width), *[(queries, keys)] * len(masks), (queries, width)]
    for operand, sizes in zip(op.operands[1:], wanted, strict=True):
        require_same_shape(
            "an operand and what the query and the value ask of it", run.shape(operand), (*batch, *sizes)
        )
    scores = query @ key.swapaxes(-1, -2) / np.sqrt(depth)
    for mask in masks:
        scores = np.where(mask, scores, -np.inf) if op.inputs[3].type.element is I1 else scores + mask
    largest = scores.max(-1, keepdims=True, initial=-np.inf)
    powers = np.exp(scores - largest)
    weights = np.where(largest == -np.inf, 0, powers / powers.sum(-1, keepdims=True))
    return Data(numbers_of(op.outputs[0].type).wrap(weights @ value))


def _real(run: Machine, value: Value) -> Array:
    return run.array(value, "an attention").astype(np.float64)


def _apply(op: ops.RegionOp, run: Machine, *arguments: Data) -> Data:
    """What the body yields for each element of arguments that have one shape."""
    block, shape = op.body.entry, arguments[0].shape
    if is_lanewise(block):
        run.run(block, arguments)
        return run.data(block.terminator.operands[0]).broadcast(shape).copy()
    result = run.undefined(block.terminator.operands[0].type, ()).broadcast(shape).copy()
    for point in np.ndindex(shape):
        run.run(block, [argument.read(point) for argument in arguments])
        result.write(point, run.data(block.terminator.operands[0]))
    return result


def _holds(op: ops.RegionOp, run: Machine, *arguments: Data) -> Array:
    return run.defined(_apply(op, run, *arguments), "a comparison")


def _layers(data: Data, axis: int) -> list[Data]:
    """The elements at each index along an axis."""
    return [data.moved(itemgetter((*[slice(None)] * axis, index))) for index in range(data.shape[axis])]


def _stacked(layers: Sequence[Data], axis: int) -> Data:
    return joined(partial(np.stack, axis=axis), layers)


def _taken(data: Data, positions: Array) -> Data:
    return data.moved(lambda array: np.take_along_axis(array, positions, -1))
