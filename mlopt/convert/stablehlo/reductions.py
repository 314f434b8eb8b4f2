"""Reductions. Each starts from its initial value and takes its elements in row-major order, as the interpreter does."""

from collections.abc import Sequence
from functools import reduce as fold
from operator import and_

from mlopt.convert.stablehlo.conversions import convert
from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.scalars import Scalar, Size, clamped
from mlopt.convert.stablehlo.shapes import Box, pad
from mlopt.convert.stablehlo.tensors import Access, Index, identity, is_single, loops
from mlopt.convert.stablehlo.windows import window_counts, window_index
from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.ops import Sliding, other_dims
from mlopt.interfaces import constant_of
from mlopt.ir import I1, Block, Value, element_type


def _initial(b: Lowering, body: Block, sizes: Sequence[Size], inits: Values) -> list[Value]:
    """The totals, in the types that `body` works in."""
    pairs = zip(inits, body.args, strict=False)
    return [b.full(sizes, convert(b.element(init), element_type(arg.type))) for init, arg in pairs]


def accumulate_into(
    b: Lowering, body: Block, count: int, inputs: Sequence[Access], totals: Values, at: Index
) -> Values:
    """Inputs beyond one for each total only tell the sizes of loops."""

    def combine(*scalars: Scalar) -> list[Scalar]:
        olds = scalars[len(inputs) :]
        return b.apply(body, *olds, *(convert(new, old.type) for new, old in zip(scalars, olds, strict=False)))

    if all(is_single(access.tensor.type) for access in inputs) and is_single(totals[0].type):
        scalars = combine(*(b.element(value) for value in (*(access.tensor for access in inputs), *totals)))
        return [b.full(totals[0].shape, scalar) for scalar in scalars]
    return b.generic(count, inputs, [Access(total, at) for total in totals], combine)


@lowering
def reduce(op: ops.ReduceOp, b: Lowering) -> Values:
    sizes = b.sizes(op.inputs[0])
    kept, inputs = other_dims(len(sizes), op.dimensions), [Access(value, identity(len(sizes))) for value in op.inputs]
    totals = _initial(b, op.body.entry, [sizes[dim] for dim in kept], op.init_values)
    return accumulate_into(b, op.body.entry, len(sizes), inputs, totals, loops(*kept))


def reduce_windows(
    b: Lowering,
    body: Block,
    inputs: Values,
    inits: Values,
    window: Sequence[Size],
    margins: Sequence[Sequence[Size]],
    sliding: Sliding,
) -> Values:
    """A tensor of the window's shape, which is never read, gives the sizes of its loops."""
    rank, gaps = len(window), [dilation - 1 for dilation in sliding.base_dilations]
    padded = [pad(b, value, b.element(init), margins, gaps) for value, init in zip(inputs, inits, strict=True)]
    offsets = {dim: loop for loop, dim in enumerate((dim for dim in range(rank) if window[dim] != 1), rank)}
    at = window_index(range(rank), [offsets.get(dim) for dim in range(rank)], sliding)
    operands = [Access(value, at) for value in padded]
    if offsets:
        operands.append(Access(b.empty([window[dim] for dim in offsets], I1), loops(*offsets.values())))
    totals = _initial(b, body, window_counts(b.sizes(padded[0]), window, sliding), inits)
    return accumulate_into(b, body, rank + len(offsets), operands, totals, identity(rank))


@lowering
def reduce_window(op: ops.ReduceWindowOp, b: Lowering) -> Values:
    if scan := _as_scan(op, b):
        return _running_totals(op, b, *scan)
    return reduce_windows(b, op.body.entry, op.inputs, op.init_values, op.window_dimensions, op.margins, op.sliding)


def _as_scan(op: ops.ReduceWindowOp, b: Lowering) -> tuple[int, bool] | None:
    """JAX writes `cumsum` and its kin as a window as long as the axis. Gives that axis, and if it runs backwards.

    A running total is the same if the padding changes nothing, and, backwards, if the order does not matter.
    """
    combiner, shape, init = ops.sole_combiner(op.body.entry), op.inputs[0].shape, b.element(op.init_values[0])
    axes = [dim for dim, size in enumerate(op.window_dimensions) if size != 1]
    if not combiner or len(axes) != 1 or any(step != 1 for steps in op.sliding for step in steps):
        return None
    (axis,), margins = axes, dict(enumerate(op.margins))
    margin, reach = margins.pop(axis), shape[axis] - 1
    if (
        op.window_dimensions[axis] != shape[axis]
        or margin not in ((reach, 0), (0, reach))
        or any(map(any, margins.values()))
    ):
        return None
    neutral, is_backwards = {"add": 0, "xor": 0, "multiply": 1}.get(combiner.function), margin[0] == 0
    if neutral is not None and constant_of(init.value) is not constant_of(init.like(neutral).value):
        return None
    rounds = neutral is not None and init.category == "float"
    return None if init.category == "complex" or (rounds and is_backwards) else (axis, is_backwards)


def _running_totals(op: ops.ReduceWindowOp, b: Lowering, axis: int, is_backwards: bool) -> Values:
    (source,), body = op.inputs, op.body.entry
    sizes = b.sizes(source)
    kept = other_dims(len(sizes), [axis])
    (first,) = _initial(b, body, [sizes[dim] for dim in kept], op.init_values)

    def step(trip: Size, carried: Values) -> Values:
        result, total = carried
        offsets = [
            (sizes[axis] - 1 - trip if is_backwards else trip) if dim == axis else 0 for dim in range(len(sizes))
        ]
        layer = Box(offsets, [1 if dim == axis else size for dim, size in enumerate(sizes)], kept=kept)
        at = identity(len(kept))
        (total,) = accumulate_into(
            b, body, len(kept), [Access(layer.read(b, source), at)], [b.unpacked(total, first.type)], at
        )
        return [layer.write(b, total, result), b.packed(total)]

    return b.loop(sizes[axis], [b.empty(sizes, element_type(first.type)), b.packed(first)], step)[:1]


@lowering
def select_and_scatter(op: ops.SelectAndScatterOp, b: Lowering) -> Values:
    """Plain loops, which need no memory beyond the result. Padding is skipped, not stored."""
    sizes, scatter = b.sizes(op.operand), op.scatter.entry

    def scatter_one(position: list[Size], carried: Values) -> Values:
        is_found, at = _selected(op, b, position)

        def updated() -> Values:
            old = b.element(carried[0], at)
            (new,) = b.apply(scatter, old, convert(b.element(op.source, position), old.type))
            return [b.with_element(carried[0], at, new)]

        return b.branch(is_found, updated, lambda: carried)

    result = _initial(b, scatter, sizes, [op.init_value])
    padded = (b.index(size) > 0 for size, margin in zip(sizes, op.margins, strict=True) if max(margin) > 0)
    has_elements = fold(and_, padded, b.constant(1, I1))
    return b.branch(has_elements, lambda: b.nest(b.sizes(op.source), result, scatter_one), lambda: result)


def _selected(op: ops.SelectAndScatterOp, b: Lowering, position: Sequence[Size]) -> tuple[Scalar, list[Scalar]]:
    """Whether the window at this position has an element that is not padding, and the index of the one selected."""
    sizes, true = b.sizes(op.operand), b.constant(1, I1)
    padded_dims = [dim for dim, margin in enumerate(op.margins) if max(margin) > 0]
    corner = [
        b.index(at * stride - low)
        for at, stride, (low, _) in zip(position, op.sliding.strides, op.margins, strict=True)
    ]

    def compare(offset: list[Size], carried: Values) -> Values:
        is_found, *best = map(b.scalar, carried)
        rival = [start + at for start, at in zip(corner, offset, strict=True)]
        is_real = fold(and_, ((rival[dim] >= 0) & (rival[dim] < sizes[dim]) for dim in padded_dims), true)
        rival = [b.index(clamped(at, sizes[dim] - 1)) if dim in padded_dims else at for dim, at in enumerate(rival)]
        (stays,) = b.apply(op.select.entry, b.element(op.operand, best), b.element(op.operand, rival))
        moves = is_real & ~(is_found & stays)
        return [x.value for x in (is_found | is_real, *map(moves.choose, rival, best))]

    start = [b.constant(0, I1).value, *[b.index(0).value] * len(sizes)]
    is_found, *best = map(b.scalar, b.nest(op.window_dimensions, start, compare))
    return is_found if padded_dims else true, best
