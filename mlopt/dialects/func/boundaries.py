"""The buffer types in a function's signature, and the model of any op that calls a function."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import CallLike
from mlopt.interfaces.bufferization.accesses import Access, Alias, FunctionSummary
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, own_buffer_type, tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule, memref_like
from mlopt.ir import (
    AffineMap,
    BaseMemRefType,
    BufferLikeType,
    MemRefType,
    StridedLayout,
    TensorType,
    Type,
    Value,
)

CallT = TypeVar("CallT", bound=CallLike)


def _boundary_type(type: TensorType, options: Options) -> BaseMemRefType:
    dynamic = options.function_boundary_type_conversion != "identity-layout-map"
    return memref_like(type, options.encoded_space(type), dynamic)


def input_type(function: FuncOp, index: int, options: Options) -> BufferLikeType:
    """The buffer type of an argument that is a tensor, or was one."""
    type = function.signature.inputs[index]
    if isinstance(known := own_buffer_type(type) or type, BufferLikeType):
        return known
    assert isinstance(type, TensorType)
    buffer, layout = _boundary_type(type, options), function.argument_attr(index, "bufferization.buffer_layout")
    has_layout = isinstance(buffer, MemRefType) and isinstance(layout, AffineMap | StridedLayout)
    return buffer.replace(layout=layout) if has_layout else buffer


def result_type(type: Type, options: Options) -> Type:
    return _boundary_type(type, options) if isinstance(type, TensorType) else own_buffer_type(type) or type


def _callee(op: CallLike, context: Context) -> FuncOp:
    function = context.symbols.lookup(op, op.callee_name) if op.callee_name is not None else None
    if not isinstance(function, FuncOp):
        raise op.error("passes tensors, so its callee must be a 'func.func' or a subclass of it")
    return function


def _summary(op: CallLike, context: Context) -> FunctionSummary:
    function = _callee(op, context)
    return context.summaries.get(function) or FunctionSummary.opaque(function, fresh=function.is_declaration)


class CallModel(Model[CallT]):
    """A direct call, whose results are its callee's."""

    def accesses(self, op: CallT, context: Context) -> Iterator[Access]:
        summary = _summary(op, context)
        positions = {use: position for position, use in enumerate(op.argument_uses)}
        for use in tensor_uses(op):
            if (position := positions.get(use)) is None:
                yield Access(use, reads=True)
                continue
            aliases = []
            for index in summary.aliases[position]:
                is_same = summary.equivalent.get(index) == position
                aliases.append(Alias(op.results[index], equivalent=is_same, definite=is_same))
            writes = position in summary.writes
            yield Access(use, position in summary.reads, writes, aliases, exclusive=writes)

    def defines_contents(self, op: CallT, result: Value, context: Context) -> bool | None:
        return None if result.index in _summary(op, context).equivalent else True

    def is_writable(self, op: CallT, value: Value, context: Context) -> bool:
        return value.index not in _summary(op, context).read_only

    def shared_results(self, op: CallT, context: Context) -> Iterator[tuple[Value, Value]]:
        for a, b in _summary(op, context).shared if len(op.results) > 1 else ():
            yield op.results[a], op.results[b]

    def buffer_type(self, op: CallT, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        type = result_type(_callee(op, builder.context).signature.results[value.index], builder.options)
        assert isinstance(type, BaseMemRefType)
        # The callee may return a buffer whose shape is not the declared one.
        return type.replace(shape=value.shape) if value.type.has_rank else memref_like(value.type, type.space)

    def bufferize(self, op: CallT, builder: BufferBuilder) -> Sequence[Value]:
        function, arguments = _callee(op, builder.context), builder.buffers_of(op.operands)
        for position, use in enumerate(op.argument_uses):
            if is_tensor(use.value):
                type = input_type(function, position, builder.options)
                arguments[use.index] = builder.adapt(arguments[use.index], type)
        types = [result_type(type, builder.options) for type in function.signature.results]
        pairs = zip(op.results, builder.add(op.rebuild(arguments, types)).results, strict=True)
        return [builder.cast(new, builder.buffer_type_of(old)) if is_tensor(old) else new for old, new in pairs]
