"""Buffers whose elements lie side by side, as a reshape needs them."""

from mlopt.dialects.bufferization.ops import ToBufferOp
from mlopt.dialects.func import ops as func
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces.bufferization.model import BufferBuilder, Context
from mlopt.interfaces.bufferization.tensors import owner_of
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import MemRefType, Value
from mlopt.ods import UnregisteredOp

_REMEDY = "take the slice afterwards; if the tensor is an argument, give it the identity layout"


def contiguous_buffer(tensor: Value, builder: BufferBuilder, user: str) -> Value:
    """The tensor's buffer, copied if it may have a layout. `user` names what needs that, for `--explain-copies`."""
    buffer = builder.buffer_of(tensor)
    return buffer if _is_contiguous(buffer, builder.context) else contiguous_copy(tensor, builder, user)


def contiguous_copy(tensor: Value, builder: BufferBuilder, user: str) -> Value:
    why = CopyReason(f"{user} needs its source to be contiguous", _REMEDY)
    return builder.buffer_of(builder.tensor_like(tensor, copy=True, why=why))


def _is_contiguous(buffer: Value, context: Context) -> bool:
    """An unranked type hides the layout. A buffer that comes from outside the module is taken to have none."""
    while not isinstance(buffer.type, MemRefType) and (cast := buffer.defined_by(memref.CastOp)):
        buffer = cast.source
    if isinstance(buffer.type, MemRefType):
        return buffer.type.layout is None
    origin = buffer.op.tensor if isinstance(buffer.op, ToBufferOp) else buffer
    owner = owner_of(origin)
    if isinstance(owner, func.FuncOp):
        return origin.block.is_entry and not _is_called(owner, context)
    return isinstance(owner, memref.ReshapeOp | UnregisteredOp)


def _is_called(function: func.FuncOp, context: Context) -> bool:
    key = _is_called, function.parent
    if key not in context.scratch:
        context.scratch[key] = func.called_names(function.parent or function)
    return function.sym_name in context.scratch[key]
