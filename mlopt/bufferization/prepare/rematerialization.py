"""Tensors that are cheaper to make again than to keep or to copy: fills, splats and empty tensors.

Invariant: only an op that reads no contents is repeated, so each copy has the value of its original.
"""

from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.linalg.ops import FillOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import DestinationStyle, LoopLike
from mlopt.interfaces.bufferization.tensors import with_wrapper
from mlopt.interfaces.destinations import FillLike
from mlopt.ir import (
    Builder,
    DenseElementsAttr,
    Operation,
    RankedTensorType,
    Use,
    Value,
    element_type,
)
from mlopt.ods import is_float, is_signless_or_index


def rematerialize_fills(root: Operation) -> None:
    for op in reversed(root.walk()):
        if isinstance(op, FillLike | tensor.EmptyOp | ConstantOp) and op.results:
            _rematerialize_at_each_use(op)


def _rematerialize_at_each_use(op: Operation) -> None:
    """Users come before definitions here, so the copies of a fill are users of its empty tensor in turn."""
    (result,) = op.results
    if not isinstance(result.type, RankedTensorType) or not _can_rematerialize(op):
        return
    for use in result.uses:
        is_near = use.op.block is op.block and not isinstance(op, ConstantOp)
        if _is_destination(use) or (is_near and not isinstance(use.op, tensor.DimOp)):
            use.set(_rematerialize(op, use.op))
    if not result.is_used:
        op.erase()


def _can_rematerialize(op: Operation) -> bool:
    if isinstance(op, ConstantOp):
        value, element = op.value, element_type(op.result.type)
        return (
            isinstance(value, DenseElementsAttr)
            and value.is_splat
            and (is_float(element) or is_signless_or_index(element))
        )
    return not isinstance(op, DestinationStyle) or isinstance(op.init_uses[0].value.op, tensor.EmptyOp)


def _is_destination(use: Use) -> bool:
    return isinstance(use.op, DestinationStyle | LoopLike) and use in use.op.init_uses


def _rematerialize(op: Operation, user: Operation) -> Value:
    """The new ops take the location of the use, so that a report names the op that a buffer is for."""
    builder = Builder().move_before(with_wrapper(user))
    builder.loc = user.loc
    if not isinstance(op, ConstantOp):
        again = op.clone()
        again.loc = builder.loc
        return builder.value(again)
    splat = op.value
    assert isinstance(splat, DenseElementsAttr)
    scalar = builder.value(ConstantOp(value=splat.at(0)))
    return builder.value(FillOp.of(scalar, builder.value(tensor.EmptyOp(dynamic_sizes=(), result=op.result.type))))
