"""A StableHLO function never changes an argument, unless its caller donates it. Its lowering must not either."""

from mlopt.dialects.common.casts import ShapeCast
from mlopt.dialects.common.reshapes import Regrouping
from mlopt.dialects.tensor.ops import ExtractSliceOp
from mlopt.interfaces import CallLike, DestinationStyle, FunctionLike, LoopLike, RegionTerminator
from mlopt.interfaces.donation import is_donated
from mlopt.interfaces.views import shared_uses
from mlopt.ir import TensorType, Use, Value, bool_attr

_WRITABLE = "bufferization.writable"


def protect_arguments(function: FunctionLike) -> None:
    """Mark as read-only each argument that nothing is said about, and that bufferization might update in place."""
    marks = {}
    for arg in function.code.entry.args:
        is_decided = function.argument_attr(arg.index, _WRITABLE) or is_donated(function, arg.index)
        if isinstance(arg.type, TensorType) and not is_decided and _may_be_written(arg):
            marks[arg.index] = bool_attr(False)
    function.set_argument_attrs(_WRITABLE, marks)


def _may_be_written(argument: Value) -> bool:
    uses = shared_uses(argument, lambda op: isinstance(op, ShapeCast | Regrouping | ExtractSliceOp))
    return any(map(_hands_on, uses))


def _hands_on(use: Use) -> bool:
    op = use.op
    if isinstance(op, DestinationStyle | LoopLike):
        return use in op.init_uses
    return isinstance(op, CallLike) or (isinstance(op, RegionTerminator) and not isinstance(op.parent, FunctionLike))
