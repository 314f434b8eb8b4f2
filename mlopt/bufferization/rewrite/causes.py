"""Puts a hazard into words, while the ops that it names are still there."""

from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.bufferization.analysis.hazards import Conflict, Hazard, ReadOnly
from mlopt.dialects.bufferization.ops import ToTensorOp
from mlopt.interfaces import ConstantLike, FunctionLike
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.interfaces.copy_reasons import CopyReason, Witness
from mlopt.interfaces.destinations import FillLike
from mlopt.ir import Operation, Value, bool_attr

_SHARED_FILL = CopyReason(
    "a filled tensor is written to while it is still needed",
    "fill a new tensor for each op that writes to it, and do not run --cse afterwards",
    "choose-destinations",
    declined="it repeats only a fill of a tensor.empty, for each op that takes it as a destination",
)
_NEXT_TRIP = CopyReason(
    "a write in a loop would destroy a tensor that the next trip reads",
    "carry the tensor through the loop as an iter_arg, or define it inside the loop",
)
_OWN_OPERAND = CopyReason(
    "an op would overwrite a tensor that it also reads through another operand",
    "give the op a destination of its own, such as a new tensor.empty",
)
_STILL_RETURNED = CopyReason(
    "a write would destroy a tensor that is also returned",
    "return only the updated tensor, or give the write a destination of its own",
)
_STILL_READ = CopyReason(
    "a write would destroy a tensor that is read later",
    "move the read before the write, or read the updated tensor instead",
)
_CONSTANT = CopyReason("a constant is written to", "start from a tensor.empty and a linalg.fill where that will do")
_FOREIGN_BUFFER = CopyReason(
    "a tensor that stands for a read-only buffer is written to",
    "mark the bufferization.to_tensor `writable` if nothing else needs the buffer's contents",
)
_ARGUMENT = CopyReason(
    "a function argument that is not writable is written to",
    options=("bufferize-function-boundaries",),
)
_KEPT_ARGUMENT = CopyReason(
    _ARGUMENT.why, "donate the argument, as with JAX's donate_argnums, or mark it `bufferization.writable = true`"
)
_READ_ONLY = CopyReason("a read-only tensor is written to", "give the write a destination of its own")
_RACE = CopyReason(
    "all iterations of a parallel loop would write to one buffer",
    "write to a slice of the loop's shared_outs, or to a tensor defined inside the loop",
)


def describe(hazard: Hazard, copier: Operation, flow: Dataflow) -> CopyReason:
    """Why an operand of `copier` is copied. Copies with the same cause have the same words."""
    written = Witness("written", hazard.write.op.loc)
    match hazard:
        case Conflict(definition, _, read):
            witnesses = Witness("defined", definition.loc), written, Witness("read", read.op.loc)
            return _conflict(hazard, copier, flow)._replace(witnesses=witnesses)
        case ReadOnly(value, _):
            return _read_only(value)._replace(witnesses=(Witness("defined", value.loc), written))
    return _RACE._replace(witnesses=(written,))


def _conflict(conflict: Conflict, copier: Operation, flow: Dataflow) -> CopyReason:
    definition, write, read = conflict
    if isinstance(definition.op, FillLike):
        return _SHARED_FILL
    if read.op is write.op and read is not write:
        return _OWN_OPERAND
    if flow.order.start[read.op] <= flow.order.start[write.op] and flow.order.last_repeat(copier, definition):
        return _NEXT_TRIP
    return _STILL_RETURNED if isinstance(read.op, FunctionReturn) else _STILL_READ


def _read_only(value: Value) -> CopyReason:
    if value.op is None:
        if not isinstance(function := value.block.parent, FunctionLike):
            return _READ_ONLY
        is_kept = function.argument_attr(value.index, "bufferization.writable") is bool_attr(False)
        return _KEPT_ARGUMENT if is_kept else _ARGUMENT
    if isinstance(value.op, ConstantLike):
        return _CONSTANT
    return _FOREIGN_BUFFER if isinstance(value.op, ToTensorOp) else _READ_ONLY
