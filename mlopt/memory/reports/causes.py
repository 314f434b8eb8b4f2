"""Puts the reason for a copy into words."""

from typing import NamedTuple

from mlopt.dialects.bufferization.ops import ToTensorOp
from mlopt.dialects.func.ops import ReturnOp
from mlopt.interfaces import ConstantLike, FunctionLike
from mlopt.interfaces.bufferization.reasons import Conflict, ReadOnly, Reason, Required, SharedByThreads
from mlopt.ir import Location, Value

_FILLS = "linalg.fill", "tensor.splat"

_SHARED_FILL = Required(
    "a filled tensor is written to while it is still needed",
    "fill a new tensor for each op that writes to it, and do not run --cse afterwards",
    "choose-destinations",
)
_NEXT_TRIP = Required(
    "a write in a loop would destroy a tensor that the next trip reads",
    "carry the tensor through the loop as an iter_arg, or define it inside the loop",
)
_OWN_OPERAND = Required(
    "an op would overwrite a tensor that it also reads through another operand",
    "give the op a destination of its own, such as a new tensor.empty",
)
_STILL_RETURNED = Required(
    "a write would destroy a tensor that is also returned",
    "return only the updated tensor, or give the write a destination of its own",
)
_STILL_READ = Required(
    "a write would destroy a tensor that is read later",
    "move the read before the write, or read the updated tensor instead",
)
_CONSTANT = Required("a constant is written to", "start from a tensor.empty and a linalg.fill where that will do")
_FOREIGN_BUFFER = Required(
    "a tensor that stands for a read-only buffer is written to",
    "mark the bufferization.to_tensor `writable` if nothing else needs the buffer's contents",
)
_ARGUMENT = Required(
    "a function argument that is not writable is written to",
    "bufferize with bufferize-function-boundaries, and do not mark the argument `bufferization.writable = false`",
)
_READ_ONLY = Required("a read-only tensor is written to", "give the write a destination of its own")
_RACE = Required(
    "all iterations of a parallel loop would write to one buffer",
    "write to a slice of the loop's shared_outs, or to a tensor defined inside the loop",
)


class Witness(NamedTuple):
    """A place that shows why a copy is needed."""

    role: str
    loc: Location


def describe(reason: Reason, repeats: bool) -> tuple[Required, list[Witness]]:
    """Copies with the same cause have the same words. `repeats` says whether the copy is in a loop."""
    match reason:
        case Conflict(definition, write, read):
            places = {"defined": definition.loc, "written": write.op.loc, "read": read.op.loc}
            return _conflict(reason, repeats), [Witness(*place) for place in places.items()]
        case ReadOnly(value, write):
            return _read_only(value), [Witness("defined", value.loc), Witness("written", write.op.loc)]
        case SharedByThreads(write):
            return _RACE, [Witness("written", write.op.loc)]
    return reason, []


def _conflict(conflict: Conflict, repeats: bool) -> Required:
    definition, write, read = conflict
    if definition.op and definition.op.name in _FILLS:
        return _SHARED_FILL
    if read.op is write.op and read is not write:
        return _OWN_OPERAND
    # The ops have been rewritten since, so only the text still has their order.
    if repeats and read.op.loc.offset <= write.op.loc.offset:
        return _NEXT_TRIP
    return _STILL_RETURNED if isinstance(read.op, ReturnOp) else _STILL_READ


def _read_only(value: Value) -> Required:
    if value.op is None:
        return _ARGUMENT if isinstance(value.block.parent, FunctionLike) else _READ_ONLY
    if isinstance(value.op, ConstantLike):
        return _CONSTANT
    return _FOREIGN_BUFFER if isinstance(value.op, ToTensorOp) else _READ_ONLY
