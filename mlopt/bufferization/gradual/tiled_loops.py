"""Bufferizes tiled loops in place, in IR that is otherwise bufferized gradually.

Inside a loop, One-Shot's analysis decides. Outside, buffers stand for tensors and may not change, so an output is
copied first unless nothing can see its memory from the loop on.
"""

from mlopt.bufferization.gradual.op_filter import OpFilter
from mlopt.bufferization.one_shot import bufferize
from mlopt.dialects.bufferization.ops import AllocTensorOp, MaterializeInDestinationOp, ToBufferOp, ToTensorOp
from mlopt.dialects.common.sizes import DimLike, dynamic_sizes_of
from mlopt.dialects.func import ops as func
from mlopt.dialects.gml_st.ops import LoopOp
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import ForallOp
from mlopt.dialects.tensor.ops import EmptyOp, ExtractSliceOp
from mlopt.interfaces import ConstantLike, Terminator
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import tensor_uses
from mlopt.interfaces.bufferization.type_rules import memref_like
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.interfaces.views import shared_uses
from mlopt.ir import Builder, InsertPoint, Operation, ShapedType, Use, Value, bool_attr


def donated_arguments(module: Operation) -> list[Value]:
    """The tensor arguments that a tiled loop may update in place: as outputs, in a function that nothing calls."""
    called = func.called_names(module)
    return [
        arg
        for function in module.find_all(func.FuncOp)
        if function.sym_name not in called and not function.is_declaration
        for arg in function.body.entry.args
        if any(isinstance(use.op, LoopOp) and use in use.op.init_uses for use in arg.use_set)
        and function.argument_attr(arg.index, "bufferization.writable") is not bool_attr(False)
    ]


def bufferize_tiled_loops(root: Operation, alignment: int) -> None:
    outermost = [loop for loop in root.find_all(LoopOp) if not loop.enclosing(LoopOp)]
    if not outermost:
        return
    inside = {op for loop in outermost for op in loop.walk() if not isinstance(op, ToTensorOp)}
    # The decisions come first, as the new ops would count as uses.
    outputs = [use for loop in outermost for use in loop.init_uses]
    blank = {use for use in outputs if not use.value.has_one_use and _is_blank(use.value)}
    owned = set(filter(_is_last_use, outputs))
    untouched, builder = set(root.walk()) - inside, Builder()
    for loop in outermost:
        for to_buffer in loop.find_all(ToBufferOp):
            _copy_if_overwritten(to_buffer, loop, builder.move_before(to_buffer))
        builder.move_before(loop)
        for use in tensor_uses(loop):
            use.set(_tensor_for_analysis(use.value, builder, is_owned=use in owned, is_blank=use in blank))
    options = Options(
        op_filter=OpFilter().deny(untouched.__contains__, "arith.constant", ToBufferOp.name),
        allow_unknown_ops=True,
        allow_return_allocs_from_loops=True,
        unknown_type_conversion="identity-layout-map",
        buffer_alignment=alignment,
        align_layout_copies=False,
    )
    bufferize(root, options)
    for loop in root.find_all(LoopOp):
        _drop_self_copies(loop)


def _is_last_use(output: Use) -> bool:
    """Whether the output has memory of its own, which nothing reads once its loop has begun."""
    loop, producer = output.op, output.value.op
    if isinstance(producer, ToTensorOp):
        origin: Value = producer.buffer
        is_own = isinstance(origin.op, memref.AllocOp) or (producer.writable and origin.op is None)
    else:
        origin, is_own = output.value, isinstance(producer, LoopOp | AllocTensorOp | EmptyOp)

    def is_over(user: Operation) -> bool:
        outer = origin.block.ancestor_of(user)
        return isinstance(user, DimLike) or bool(outer and outer.is_before(loop) and not isinstance(user, Terminator))

    uses = shared_uses(origin, lambda op: not isinstance(op, LoopOp))
    return is_own and origin.block is loop.block and all(use is output or is_over(use.op) for use in uses)


def _is_blank(tensor: Value) -> bool:
    """Whether the tensor is an allocation that nothing has written to."""
    buffer = tensor.op.buffer if isinstance(tensor.op, ToTensorOp) else None
    if buffer is None or not isinstance(buffer.op, memref.AllocOp):
        return False
    return all(isinstance(user, ToTensorOp | DimLike) for user in buffer.users)


def _tensor_for_analysis(tensor: Value, builder: Builder, is_owned: bool, is_blank: bool) -> Value:
    """An equal tensor, with which the analysis can start."""
    if is_blank:
        return builder.value(AllocTensorOp(dynamic_sizes=dynamic_sizes_of(builder, tensor), result=tensor.type))
    buffer = builder.value(ToBufferOp(tensor=tensor, buffer=memref_like(tensor.type_as(ShapedType))))
    return builder.value(ToTensorOp(buffer=buffer, restrict=True, writable=is_owned, result=tensor.type))


def _copy_if_overwritten(to_buffer: ToBufferOp, loop: LoopOp, builder: Builder) -> None:
    """The analysis cannot see the reads of a memref, so one that the loop might overwrite gets a copy."""
    tensor = to_buffer.tensor
    is_input = tensor.op is None and tensor.block is loop.body.entry and tensor not in loop.iter_args
    views = [user for user in to_buffer.users if isinstance(user, memref.SubViewOp)]
    if tensor.op is None and isinstance(tensor.block.parent, ForallOp) and len(views) == len(to_buffer.buffer.use_set):
        for view in views:
            _copy_viewed_part(view, tensor, builder.move_before(view))
        to_buffer.erase()
    elif loop.defines(tensor) and not is_input and not isinstance(tensor.op, ToTensorOp | ConstantLike):
        reason = CopyReason("gml_st.loop may overwrite a tensor that is also read as a memref")
        to_buffer.tensor = add_explained(builder, AllocTensorOp(copy=tensor, result=tensor.type), reason).result


def _copy_viewed_part(view: memref.SubViewOp, shared: Value, builder: Builder) -> None:
    """Copy no more of a shared output than `view` shows: other iterations are writing to the rest."""
    part = builder.value(ExtractSliceOp.of(shared, *view.slice, shared.type.replace(shape=view.result.type.shape)))
    view.source = builder.value(
        memref.AllocOp(dynamic_sizes=dynamic_sizes_of(builder, shared), memref=view.source.type)
    )
    builder.point = InsertPoint.after(view)
    builder.add(MaterializeInDestinationOp(source=part, dest=view.result, writable=True))


def _drop_self_copies(loop: LoopOp) -> None:
    """A yield that was computed in place leaves a copy from an output's argument to the output itself."""
    for use, arg in loop.output_bindings:
        for user in arg.users:
            if isinstance(user, memref.CopyOp) and user.source is arg and user.target is use.value:
                user.erase()
