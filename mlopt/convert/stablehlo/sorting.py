"""Sorting row by row, with a stable merge sort. Beyond its results it needs one spare row for each input."""

from collections.abc import Callable, Sequence

from mlopt.convert.stablehlo.conversions import convert, ordered_key
from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.scalars import Scalar, Size, least
from mlopt.convert.stablehlo.shapes import Box, line
from mlopt.dialects.chlo.ops import TopKOp
from mlopt.dialects.linalg.ops import CopyOp
from mlopt.dialects.stablehlo import ops
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import I64, Block, Type, Value, element_type

_MERGED = CopyReason("each pass of a sort merges into a spare row, and copies that back")

Precedes = Callable[[Sequence[Scalar], Sequence[Scalar]], Scalar]
"""Whether one place belongs before another, given the element of each input at both."""


def comparing_by(b: Lowering, comparator: Block) -> Precedes:
    return lambda first, second: b.apply(comparator, *(x for pair in zip(first, second, strict=True) for x in pair))[0]


@lowering
def sort(op: ops.SortOp, b: Lowering) -> Values:
    return sorted_along(b, op.inputs, op.axis, comparing_by(b, op.comparator.entry))


@lowering
def top_k(op: TopKOp, b: Lowering) -> Values:
    return largest(b, op.operand, op.k, op.indices.type.element)


def sorted_along(b: Lowering, inputs: Values, axis: int, precedes: Precedes) -> Values:
    sizes = b.sizes(inputs[0])

    def sort_row(position: list[Size], tensors: Values) -> Values:
        row = line(axis, position, sizes[axis])
        rows = _sorted(b, [row.read(b, tensor) for tensor in tensors], sizes[axis], precedes)
        return [row.write(b, part, tensor) for part, tensor in zip(rows, tensors, strict=True)]

    return inputs if sizes[axis] in (0, 1) else b.nest(sizes[:axis] + sizes[axis + 1 :], inputs, sort_row)


def largest(b: Lowering, operand: Value, count: Size, index_type: Type) -> Values:
    """Sorts a copy of one row at a time, with its indices, and keeps the start of it."""
    *others, length = b.sizes(operand)

    def take_row(position: list[Size], results: Values) -> Values:
        rows = [line(len(others), position, length).read(b, operand), b.iota([length], 0, index_type)]
        ranked = _sorted(b, rows, length, lambda first, second: ordered_key(first[0]) > ordered_key(second[0]))
        target, start = line(len(others), position, count), Box([0], [count])
        return [target.write(b, start.read(b, row), result) for row, result in zip(ranked, results, strict=True)]

    results = [b.empty([*others, count], element) for element in (element_type(operand.type), index_type)]
    return results if count == 0 else b.nest(others, results, take_row)


def _sorted(b: Lowering, rows: Values, length: Size, precedes: Precedes) -> Values:
    """Each pass merges runs of twice the width into the spare rows, and copies those back, so no buffers swap."""
    count = len(rows)

    def merge_pass(level: Size, carried: Values) -> Values:
        rows, spares = carried[:count], carried[count:]
        width = b.index(1) << level

        def merge_one(place: Size, state: Values) -> Values:
            left, elements = _next_merged(b, rows, b.index(place), b.scalar(state[0]), width, length, precedes)
            return [
                left.value,
                *(b.with_element(spare, [place], x) for spare, x in zip(state[1:], elements, strict=True)),
            ]

        spares = b.loop(length, [b.index(0).value, *spares], merge_one)[1:]
        copies = [add_explained(b, CopyOp.of(spare, row), _MERGED) for spare, row in zip(spares, rows, strict=True)]
        return [*(copy.results[0] for copy in copies), *spares]

    spares = [b.empty([length], element_type(row.type)) for row in rows]
    return b.loop(_levels(b, length), [*rows, *spares], merge_pass)[:count]


def _levels(b: Lowering, length: Size) -> Size:
    """How often a width of 1 must double to reach `length`."""
    if isinstance(length, int):
        return max(length - 1, 0).bit_length()
    return b.as_index(64 - convert(length - 1, I64).combine("max", 0).function("ctlz"))


def _next_merged(
    b: Lowering, rows: Values, place: Scalar, left: Scalar, width: Scalar, length: Size, precedes: Precedes
) -> tuple[Scalar, list[Scalar]]:
    """`left` is the head of the left run. Gives the next one, and the elements that belong at `place`."""
    start = place - place % (width * 2)
    middle, end = least(start + width, length), least(start + width * 2, length)
    left = place.equals(start).choose(start, left)
    right = middle + place - left
    lefts, rights = ([b.element(row, [least(head, length - 1)]) for row in rows] for head in (left, right))
    takes_right = (right < end) & ((left >= middle) | precedes(rights, lefts))
    return takes_right.choose(left, left + 1), list(map(takes_right.choose, rights, lefts))
