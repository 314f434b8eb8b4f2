"""Rewrites tensor ops to buffer ops, taking every operand to be in place.

Invariant: the IR is well typed after each op. A user that is not rewritten yet gets `to_tensor` of the new buffer, and
one that is gets `to_buffer` of the old tensor. The pairs fold away at the end.
"""

from collections.abc import Sequence

from mlopt.bufferization.rewrite.builder import MemRefBuilder
from mlopt.dialects.bufferization.ops import ToBufferOp, ToTensorOp
from mlopt.interfaces import is_effect_free
from mlopt.interfaces.bufferization.tensors import is_tensor, touches_tensors
from mlopt.ir import InsertPoint, Operation, Value
from mlopt.ods import UnregisteredOp


def rewrite_in_place(root: Operation, builder: MemRefBuilder) -> None:
    """Inner ops go first. The tensor ops that a model creates join the end of the queue."""
    ops = root.walk_postorder()
    to_buffers = [op for op in ops if isinstance(op, ToBufferOp)]
    queue = [op for op in ops if touches_tensors(op) and builder.context.allows(op)]
    for op in queue:
        if op.block is None or not (model := builder.context.model_of(op)):
            continue
        builder.created.clear()
        if op.regions:
            builder.forget_types(op)
        replacements = model.bufferize(op, builder.move_before(op))
        if replacements is not None:
            _replace(op, replacements, builder)
        for new in builder.created:
            if isinstance(new, ToBufferOp):
                to_buffers.append(new)
            elif new.results and touches_tensors(new) and builder.context.allows(new):
                queue.append(new)

    _fold_round_trips(root, to_buffers, builder)
    for op in () if builder.options.allow_unknown_ops else queue:
        if op.block and not isinstance(op, ToBufferOp | ToTensorOp) and touches_tensors(op):
            _check_may_stay(op)


def _fold_round_trips(root: Operation, to_buffers: list[ToBufferOp], builder: MemRefBuilder) -> None:
    for to_buffer in to_buffers:
        if to_buffer.block and (buffer := builder.move_before(to_buffer).see_through(to_buffer)):
            builder.replace(to_buffer, buffer)
    for to_tensor in root.find_all(ToTensorOp):
        if not to_tensor.is_used:
            to_tensor.erase()


def _replace(op: Operation, replacements: Sequence[Value], builder: MemRefBuilder) -> None:
    for result, value in zip(op.results, replacements, strict=True):
        if result.is_used:
            if is_tensor(result) and not is_tensor(value):
                value = builder.tensor_of(value, result.type, InsertPoint.after(op))
            result.replace_all_uses_with(value)
    op.erase()


def _check_may_stay(op: Operation) -> None:
    if op.is_used or not is_effect_free(op):
        error = op.loc.error("op was not bufferized").hint(
            f"'{op.name}' has no bufferization: lower it first, or pass allow-unknown-ops to keep it on tensors"
        )
        if isinstance(op, UnregisteredOp):
            error.hint("to bufferize it in place, say what it reads and writes in a file for --declare-ops")
        raise error
