"""What only informs a compiler, and the custom calls whose meaning is known."""

from collections.abc import Callable

from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.reductions import reduce_windows
from mlopt.convert.stablehlo.shapes import Box
from mlopt.convert.stablehlo.sorting import comparing_by, largest, sorted_along
from mlopt.dialects.cf.ops import AssertOp
from mlopt.dialects.sdy import ops as sdy
from mlopt.dialects.stablehlo import ops
from mlopt.ir import Value, element_type


@lowering
def annotation(
    op: ops.OptimizationBarrierOp | sdy.ShardingOp | sdy.ShardingGroupOp | sdy.MeshOp, b: Lowering
) -> Values:
    return op.operands[: len(op.results)]


@lowering
def device_id(op: ops.DeviceIdOp, b: Lowering) -> Value:
    return b.full((), b.constant(0, op.result.type.element))


@lowering
def custom_call(op: ops.CustomCallOp, b: Lowering) -> Values:
    meaning = ops.meaning_of(op, b.symbols)
    assert meaning
    return _MEANINGS[meaning](op, b)


def _assertion(op: ops.CustomCallOp, b: Lowering) -> Values:
    if (holds := b.element(op.inputs[0])).known != 1:
        b.add(AssertOp(arg=holds.value, msg=ops.message_of(op)))
    return ()


def _top_k(op: ops.CustomCallOp, b: Lowering) -> Values:
    count = b.as_index(b.element(op.inputs[1])) if op.inputs[1:] else ops.option_of(op, "k") or 0
    return largest(b, op.inputs[0], count, element_type(op.results[1].type))


def _approximate_top_k(op: ops.CustomCallOp, b: Lowering) -> Values:
    axis, sizes = ops.option_of(op, "reduction_dim") or 0, b.sizes(op.inputs[0])
    sizes[axis] = op.results[0].shape[axis]
    tensors = sorted_along(b, op.inputs[: len(op.results)], axis, comparing_by(b, op.computation(b.symbols)))
    return [Box([0] * len(sizes), sizes).read(b, tensor) for tensor in tensors]


def _reduce_window(op: ops.CustomCallOp, b: Lowering) -> Values:
    count = len(op.results)
    window, *lists = map(b.indices_in, op.inputs[2 * count : -1])
    steps = [[step for step in listed if isinstance(step, int) and step > 0] for listed in lists]
    op.require(steps == lists, "can only be lowered if its strides and dilations are positive constants")
    margins = [[b.as_index(b.element(op.inputs[-1], [dim, side])) for side in (0, 1)] for dim in range(len(window))]
    inputs, inits = op.inputs[:count], op.inputs[count : 2 * count]
    return reduce_windows(b, op.computation(b.symbols), inputs, inits, window, margins, ops.Sliding(*steps))


_MEANINGS: dict[str, Callable[[ops.CustomCallOp, Lowering], Values]] = {
    "annotation": lambda op, b: op.inputs,
    "assertion": _assertion,
    "top_k": _top_k,
    "approximate_top_k": _approximate_top_k,
    "reduce_window": _reduce_window,
}
