"""What the ops of the bufferization dialect do. A tensor never shares memory: each crossing is a copy."""

from mlopt.dialects.bufferization import ops
from mlopt.interp import (
    Buffer,
    Data,
    Machine,
    Runtime,
    Unrunnable,
    bool_data,
    freeing,
    require_same_shape,
    semantics,
)
from mlopt.interp.indexing import sizes_for
from mlopt.ir import BaseMemRefType, RankedType


@semantics
def alloc_tensor(op: ops.AllocTensorOp, run: Machine) -> Data:
    if op.copy:
        return run.data(op.copy)
    type = op.result.type
    if not isinstance(type, RankedType):
        raise Unrunnable(f"cannot tell the sizes of a '{type}'")
    return run.undefined(type, sizes_for(run, type.shape, op.dynamic_sizes))


@semantics
@freeing
def dealloc_tensor(op: ops.DeallocTensorOp, run: Machine) -> None:
    """A tensor is a value, so there is nothing to free yet."""


@semantics
def clone(op: ops.CloneOp, run: Machine) -> Buffer:
    return run.memory.holding("heap", op.output.type, run.buffer(op.input).read())


@semantics
def materialize(op: ops.MaterializeInDestinationOp, run: Machine) -> Data | None:
    require_same_shape("the source and the destination", run.shape(op.source), run.shape(op.dest))
    source, dest = run.data(op.source), run.shaped(op.dest)
    if isinstance(dest, Data):
        return source
    dest.write(..., source)
    dest.allocation.is_lent = False
    return None


@semantics
def to_tensor(op: ops.ToTensorOp, run: Machine) -> Data:
    buffer = run.buffer(op.buffer)
    buffer.allocation.is_lent |= op.writable
    return buffer.read()


@semantics
def to_buffer(op: ops.ToBufferOp, run: Machine) -> Buffer:
    if not isinstance(op.buffer.type, BaseMemRefType):
        raise Unrunnable(f"cannot make a '{op.buffer.type}'")
    buffer = run.memory.holding("tensor", op.buffer.type, run.data(op.tensor))
    buffer.allocation.is_constant = op.read_only
    return buffer


@semantics
@freeing
def dealloc(op: ops.DeallocOp, run: Machine) -> list[Runtime]:
    candidates = zip(map(run.buffer, op.memrefs), op.conditions, strict=True)
    owned = {buffer.allocation: buffer for buffer, condition in candidates if run.condition(condition)}
    retained = [run.buffer(value).allocation for value in op.retained]
    for allocation, buffer in owned.items():
        if allocation not in retained:
            run.memory.free(buffer)
    return [bool_data(allocation in owned) for allocation in retained]
