"""From tm_tensor to linalg, tensor and scf. Every op but attention becomes loops that update its outputs in place."""

from collections.abc import Iterable
from functools import cache

from mlopt.convert.stablehlo.conversions import convert, working_type
from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.scalars import Scalar, Size
from mlopt.convert.stablehlo.shapes import Box
from mlopt.convert.stablehlo.sorting import sorted_along
from mlopt.convert.stablehlo.tensors import Access, identity, is_single, loops
from mlopt.dialects.tm_tensor import ops
from mlopt.interfaces import IsolatedFromAbove, Symbols
from mlopt.ir import I1, Operation, RankedTensorType, Value

_MINUS_INFINITY = float("-inf")


def lower_tm_tensor(found: Iterable[Operation]) -> None:
    """Lower these ops, of which inner ones come first."""
    builder_for = cache(lambda scope: Lowering(scope.regions[0].entry, Symbols()))
    for op in found:
        if isinstance(op, ops.TMTensorOp):
            builder_for(op.enclosing(IsolatedFromAbove)).lower(op)


def _apply(b: Lowering, op: ops.RegionOp, *scalars: Scalar) -> Scalar:
    (result,) = b.inline(op.body.entry, [scalar.stored() for scalar in scalars])
    return b.scalar(result)


def _at(op: ops.AlongDimension, row: list[Size], index: Size) -> list[Size]:
    return [*row[: op.dimension], index, *row[op.dimension :]]


def _rows(b: Lowering, op: ops.AlongDimension, value: Value) -> tuple[list[Size], Size]:
    """The sizes of the other dimensions, and the length of a row."""
    sizes = b.sizes(value)
    return sizes, sizes.pop(op.dimension)


@lowering
def scatter(op: ops.ScatterOp, b: Lowering) -> Values:
    (updates, indices), body = op.inputs, op.body.entry
    count, *window = b.sizes(updates)
    rank, inner = op.outputs[0].rank, len(window)

    def update(number: Size, carried: Values) -> Values:
        start = {dim: b.as_index(b.element(indices, [number, at])) for at, dim in enumerate(op.dimension_map)}
        offsets, extents = [start.get(dim, 0) for dim in range(rank)], [*[1] * (rank - inner), *window]
        target = Box(offsets, extents, kept=range(rank - inner, rank))
        new = Box([number, *[0] * inner], [1, *window], kept=range(1, inner + 1)).read(b, updates)
        if body.terminator.operands[0] is not body.args[0] or body.first is not body.last:
            new = _combined(b, op, new, target.read(b, carried[0]))
        return [target.write(b, new, carried[0])]

    return b.loop(count, op.outputs, update)


def _combined(b: Lowering, op: ops.ScatterOp, new: Value, old: Value) -> Value:
    if is_single(old.type):
        return b.full(old.shape, _apply(b, op, b.element(new), b.element(old)))
    inputs, inits = ([Access(value, identity(old.rank))] for value in (new, old))
    return b.generic(old.rank, inputs, inits, lambda *scalars: [_apply(b, op, *scalars)])[0]


@lowering
def scan(op: ops.ScanOp, b: Lowering) -> Values:
    (source,), lag = op.inputs, int(not op.inclusive)
    others, length = _rows(b, op, source)

    def scan_row(row: list[Size], carried: Values) -> Values:
        def step(index: Size, state: Values) -> Values:
            total = _apply(b, op, b.scalar(state[0]), b.element(source, _at(op, row, index - lag)))
            return [total.stored(), b.with_element(state[1], _at(op, row, index), total)]

        totals, accumulator = carried
        initial = b.element(accumulator, row)
        first = b.element(source, _at(op, row, 0)) if op.inclusive else initial
        last, totals = b.loop(length, [first.stored(), b.with_element(totals, _at(op, row, 0), first)], step, start=1)
        return [totals, b.with_element(accumulator, row, (b.index(length) > 1).choose(b.scalar(last), initial))]

    return b.branch(b.index(length) > 0, lambda: b.nest(others, op.outputs, scan_row), lambda: op.outputs)


@lowering
def sort(op: ops.SortOp, b: Lowering) -> Values:
    """Asking both ways keeps equal elements in order, whether the body is `<` or `<=`."""

    def in_order(first: Iterable[Scalar], second: Iterable[Scalar]) -> Scalar:
        return _apply(b, op, *(scalar for pair in zip(first, second, strict=True) for scalar in pair))

    return sorted_along(b, op.outputs, op.dimension, lambda x, y: in_order(x, y) & ~in_order(y, x))


@lowering
def topk(op: ops.TopkOp, b: Lowering) -> Values:
    values, *indices = op.inputs
    (others, length), count = _rows(b, op, values), b.sizes(op.outputs[0])[op.dimension]

    def insert(point: list[Size], outputs: Values) -> Values:
        *row, position = point
        at, index_type = _at(op, row, position), op.outputs[1].type.element
        index = b.element(indices[0], at) if indices else convert(b.index(position), index_type)
        state = [b.element(values, at).stored(), index.stored(), *outputs]
        return b.loop(count, state, lambda rank, state: _contest(b, op, _at(op, row, rank), state))[2:]

    return b.nest([*others, length], op.outputs, insert)


def _contest(b: Lowering, op: ops.TopkOp, at: list[Size], state: Values) -> Values:
    """A value and its index compete for one place of the outputs. Gives the losers, and then the outputs."""
    (value, index), (best, places) = map(b.scalar, state[:2]), state[2:]
    rival, place = b.element(best, at), b.element(places, at)
    wins, loses = _apply(b, op, value, rival), _apply(b, op, rival, value)
    moves = wins | (wins.equals(loses) & (index < place))
    return [
        wins.choose(rival, value).stored(),
        moves.choose(place, index).stored(),
        b.with_element(best, at, wins.choose(value, rival)),
        b.with_element(places, at, moves.choose(index, place)),
    ]


@lowering
def attention(op: ops.AttentionOp, b: Lowering) -> Value:
    """Only linalg ops, each parallel in the batch and the queries, so that they can be tiled together."""
    query, key, value, *masks = op.inputs
    output, rank = op.outputs[0].type.element, query.rank
    working, (*batch, queries, depth), (*_, keys, width) = working_type(output), b.sizes(query), b.sizes(value)
    outer, (row, column, summed) = identity(rank - 2), loops(rank - 2, rank - 1, rank)

    def product(columns: Size, left: Value, right: Access) -> Value:
        zeros = Access(b.full([*batch, queries, columns], b.constant(0, working)), identity(rank))
        inputs = [Access(left, [*outer, row, summed]), right]
        return b.generic(rank + 1, inputs, [zeros], lambda x, y, z: [z + convert(x, working) * convert(y, working)])[0]

    def adjusted(score: Scalar, mask: Scalar | None = None) -> Scalar:
        score = score / root
        if mask is None:
            return score
        return mask.choose(score, _MINUS_INFINITY) if mask.type is I1 else score + convert(mask, working)

    root = convert(b.index(depth), working).function("sqrt")
    scores = b.map(adjusted, working, product(keys, query, Access(key, [*outer, column, summed])), *masks)
    return b.converted(product(width, _softmax(b, scores), Access(value, [*outer, summed, column])), output)


def _softmax(b: Lowering, scores: Value) -> Value:
    """Along the last dimension. A row that is all minus infinity gives zeros."""
    sizes, element, everywhere = b.sizes(scores), scores.type_as(RankedTensorType).element, identity(scores.rank)

    def reduced(source: Value, operator: str, initial: float) -> Access:
        init = Access(b.full(sizes[:-1], b.constant(initial, element)), everywhere[:-1])
        (result,) = b.generic(len(sizes), [Access(source, everywhere)], [init], lambda x, y: [y.combine(operator, x)])
        return Access(result, init.at)

    def power(score: Scalar, largest: Scalar) -> Scalar:
        return (score - largest.equals(_MINUS_INFINITY).choose(0, largest)).function("exp")

    def share(part: Scalar, total: Scalar) -> Scalar:
        return part / total.equals(0).choose(1, total)

    powers = b.tabulate(sizes, element, [Access(scores, everywhere), reduced(scores, "max", _MINUS_INFINITY)], power)
    return b.tabulate(sizes, element, [Access(powers, everywhere), reduced(powers, "+", 0)], share)
