"""Canonicalization of `alloc_tensor`, `to_tensor` and `to_buffer`."""

from mlopt.dialects.bufferization.casts import fold_round_trip
from mlopt.dialects.bufferization.ops import AllocTensorOp, ToBufferOp, ToTensorOp
from mlopt.dialects.common.patterns.constants import with_constant_sizes
from mlopt.dialects.common.sizes import DimLike, new_dim
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces.bufferization.tensors import is_builtin_tensor, own_buffer_type
from mlopt.ir import BaseMemRefType, MemRefType, RankedTensorType, RankedType, Value
from mlopt.rewrite import Folded, Rewriter, add_canonicalization, canonicalization, folder


@canonicalization
def dim_of_alloc_tensor(op: tensor.DimOp, rewriter: Rewriter) -> bool:
    """dim(alloc_tensor(n), 0) -> n"""
    alloc, dim = op.source.defined_by(AllocTensorOp), op.dim
    if alloc is None or dim is None or dim not in op.source.type_as(RankedType).dynamic_dims:
        return False
    position = op.source.type_as(RankedType).dynamic_dims.index(dim)
    rewriter.replace(op, new_dim(rewriter, alloc.copy, dim) if alloc.copy else alloc.dynamic_sizes[position])
    return True


@canonicalization
def replace_static_shape_dims(op: AllocTensorOp, rewriter: Rewriter) -> bool:
    """alloc_tensor(constant 4) : tensor<?xf32> -> cast(alloc_tensor() : tensor<4xf32>)"""
    type = op.result.type
    if op.copy or not isinstance(type, RankedTensorType) or not (found := with_constant_sizes(type, op.dynamic_sizes)):
        return False
    static, dynamic = found
    new = AllocTensorOp(dynamic_sizes=dynamic, size_hint=op.size_hint, memory_space=op.memory_space, result=static)
    rewriter.replace(op, tensor.CastOp(source=rewriter.value(new), dest=type))
    return True


@folder
def fold_to_tensor(op: ToTensorOp) -> Folded:
    """to_tensor(to_buffer(t)) -> t, if no op between them can have written the buffer"""
    to_buffer = op.buffer.defined_by(ToBufferOp)
    if to_buffer and to_buffer.next is op and to_buffer.tensor.type is op.result.type:
        return to_buffer.tensor
    return None


def dim_across_border(op: DimLike, rewriter: Rewriter) -> bool:
    """dim(to_tensor(m), i) -> dim(m, i), and the same for to_buffer"""
    if not isinstance(crossing := op.source.op, ToTensorOp | ToBufferOp) or own_buffer_type(crossing.operands[0].type):
        return False
    rewriter.replace(op, new_dim(rewriter, crossing.operands[0], op.index))
    return True


add_canonicalization([tensor.DimOp], dim_across_border, "DimOfToTensor")
add_canonicalization([memref.DimOp], dim_across_border, "DimOfToBuffer")


@folder
def fold_to_buffer(op: ToBufferOp) -> Folded:
    """to_buffer(to_tensor(m)) -> m"""
    to_tensor = op.tensor.defined_by(ToTensorOp)
    return to_tensor.buffer if to_tensor and to_tensor.buffer.type is op.buffer.type else None


@canonicalization
def load_of_to_buffer(op: memref.LoadOp, rewriter: Rewriter) -> bool:
    """load(to_buffer(t), i) -> extract(t, i), if nothing writes the buffer"""
    to_buffer = op.memref.defined_by(ToBufferOp)
    if to_buffer is None or not is_builtin_tensor(to_buffer.tensor):
        return False
    if not (to_buffer.read_only or _is_only_read(op.memref)):
        return False
    # All at once, so that the users are scanned once.
    for load in to_buffer.users:
        if isinstance(load, memref.LoadOp):
            rewriter.move_before(load).replace(load, tensor.ExtractOp(tensor=to_buffer.tensor, indices=load.indices))
    return True


def _is_only_read(buffer: Value) -> bool:
    return all(
        isinstance(use.op, memref.LoadOp | memref.DimOp | ToTensorOp)
        or (isinstance(use.op, memref.CopyOp) and use.index == 0)
        for use in buffer.use_set
    )


@canonicalization
def to_buffer_of_cast(op: ToBufferOp, rewriter: Rewriter) -> bool:
    """to_buffer(tensor.cast(t)) -> memref.cast(to_buffer(t))"""
    cast = op.tensor.defined_by(tensor.CastOp)
    if cast is None or not isinstance(source := cast.source.type, RankedTensorType):
        return False
    wanted = op.buffer.type_as(BaseMemRefType)
    type = MemRefType(source.element, source.shape, getattr(wanted, "layout", None), wanted.space)
    if not memref.CastOp.can_cast(type, wanted):
        return False
    buffer = rewriter.value(ToBufferOp(tensor=cast.source, read_only=op.read_only, buffer=type))
    rewriter.replace(op, memref.CastOp(source=buffer, dest=wanted))
    return True


canonicalization(fold_round_trip)
