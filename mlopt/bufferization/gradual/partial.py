"""Bufferizing some ops and leaving the rest, with `to_tensor` and `to_buffer` between the two.

There is no analysis. One invariant takes its place: a buffer that stands for a tensor is never written again. So
every write gets a new buffer, and functions, branches and loops can pass buffers around without any copy.
"""

from mlopt.bufferization.gradual.op_filter import OpFilter
from mlopt.bufferization.one_shot import bufferize
from mlopt.dialects.bufferization.casts import cast_or_copy
from mlopt.dialects.bufferization.ops import AllocTensorOp, ToBufferOp, ToTensorOp
from mlopt.dialects.bufferization.sharing import is_visibly_changed
from mlopt.dialects.common.sizes import dynamic_sizes_of
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import ForallOp, InParallelOp
from mlopt.interfaces import CallLike, DestinationStyle, FunctionLike
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, with_wrapper
from mlopt.interfaces.bufferization.type_rules import memref_like
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import BaseMemRefType, Builder, MemRefType, Operation, TensorType, Type, Value
from mlopt.rewrite.conversion import ConversionPattern, ConversionRewriter, ConversionTarget, TypeConverter

CONTROL_FLOW = "scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region", "affine.for", "affine.if"
"""The ops that only hand their tensors on, so that converting their types bufferizes them. `scf.forall` writes."""

_WRITTEN_BUFFER = CopyReason("the result of bufferization.to_buffer is written, and its tensor must not change")


def bufferize_partly(root: Operation, wanted: OpFilter, alignment: int) -> list[memref.AllocOp]:
    """Bufferize the `wanted` ops by their models. Returns the new allocations."""
    changed = {op for op in root.find_all(ToBufferOp) if _needs_own_buffer(op)}

    def allows(op: Operation) -> bool:
        return op in changed if isinstance(op, ToBufferOp) else wanted(_deciding_op(op))

    for loop in filter(wanted, root.find_all(ForallOp)):
        _read_from_inits(loop)
    options = Options(
        copy_before_write=True,
        op_filter=allows,
        allow_unknown_ops=True,
        unknown_type_conversion="identity-layout-map",
        buffer_alignment=alignment,
        align_layout_copies=False,
    )
    return bufferize(root, options).allocations


def _deciding_op(op: Operation) -> Operation:
    """The op that decides whether `op` is bufferized. Without their loop, parallel insertions would be lost."""
    op = with_wrapper(op)
    return op.parent if isinstance(op, InParallelOp) and op.parent else op


def _needs_own_buffer(op: ToBufferOp) -> bool:
    """Whether a write to the result could show in a tensor. The only use of a new result cannot."""
    producer = op.tensor.op
    is_new = isinstance(producer, DestinationStyle | AllocTensorOp) and producer.block is op.block
    return not (is_new and op.tensor.has_one_use) and is_visibly_changed(op.buffer)


def _read_from_inits(loop: ForallOp) -> None:
    """The buffer of a shared output changes while the loop runs, so it may not stand for a tensor that is read."""
    for shared, init in zip(loop.iter_args, loop.outputs, strict=True):
        for use in shared.uses:
            if use.op.parent is not loop.in_parallel or use.index != 1:
                use.set(init)


def is_by_product(op: Operation) -> bool:
    """Whether the op is of a kind that the pass for one dialect leaves in another: a size, or a generated tensor."""
    is_of_kind = op.name == "tensor.dim" or (op.name == "linalg.map" and len(op.operands) == 1)
    return is_of_kind and is_tensor(op.operands[0]) and op.operands[0].op is not None


def tensors_to_memrefs() -> TypeConverter:
    """Each tensor type becomes a memref with the identity layout."""
    converter = TypeConverter()
    converter.add_conversion(TensorType, memref_like)
    converter.source_materializations.append(_to_tensor)
    converter.argument_materializations.append(_to_tensor)
    converter.target_materializations.append(_to_buffer)
    return converter


def _to_tensor(builder: Builder, buffer: Value, type: Type) -> Value | None:
    return builder.value(ToTensorOp.create([buffer], [type])) if isinstance(type, TensorType) else None


def _to_buffer(builder: Builder, value: Value, type: Type) -> Value | None:
    if not isinstance(type, BaseMemRefType):
        return None
    if is_tensor(value):
        return builder.value(ToBufferOp(tensor=value, buffer=type))
    return cast_or_copy(builder, value, type)


def remove_materializations(target: ConversionTarget) -> list[ConversionPattern]:
    """Make `to_tensor` and `to_buffer` illegal, except next to a function or call whose signature has tensors."""

    def is_passed_out(op: ToTensorOp) -> bool:
        return op.is_used and all(isinstance(user, CallLike | FunctionReturn) for user in op.users)

    def is_passed_in(op: ToBufferOp) -> bool:
        producer = op.tensor.op
        return isinstance(producer, CallLike) if producer else isinstance(op.tensor.block.parent, FunctionLike)

    target.legal(ToTensorOp, when=is_passed_out)
    target.legal(ToBufferOp, when=is_passed_in)
    return [_remove_to_tensor, _remove_to_buffer]


def _remove_to_tensor(op: ToTensorOp, rewriter: ConversionRewriter) -> bool:
    """to_tensor(m) -> m"""
    rewriter.replace(op, op.buffer)
    return True


def _remove_to_buffer(op: ToBufferOp, rewriter: ConversionRewriter) -> bool:
    """to_buffer(t) -> the buffer of t, or a copy of it if the result is written"""
    type = op.buffer.type
    buffer = rewriter.as_type(op.tensor, type)
    if isinstance(type, MemRefType) and is_visibly_changed(op.buffer):
        sizes = dynamic_sizes_of(rewriter, buffer, type)
        copy = rewriter.value(memref.AllocOp(dynamic_sizes=sizes, memref=type.replace(layout=None)))
        add_explained(rewriter, memref.CopyOp(source=buffer, target=copy), _WRITTEN_BUFFER)
        buffer = rewriter.as_type(copy, type)
    rewriter.replace(op, buffer)
    return True
