"""Bufferization of functions, calls and returns."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.bufferization.control_flow import block_argument_type
from mlopt.dialects.bufferization.ops import ToBufferOp
from mlopt.dialects.func.ops import CallOp, FuncOp, ReturnOp
from mlopt.interfaces.bufferization.accesses import Access, Alias, FunctionSummary
from mlopt.interfaces.bufferization.model import Context, Model, bufferizable
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, tensor_positions, tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule, memref_like
from mlopt.ir import (
    AffineMap,
    BaseMemRefType,
    BlockArgument,
    FunctionType,
    MemRefType,
    StridedLayout,
    TensorType,
    Type,
    Value,
    bool_attr,
)


def _boundary_type(type: TensorType, options: Options) -> BaseMemRefType:
    dynamic = options.function_boundary_type_conversion != "identity-layout-map"
    return memref_like(type, options.encoded_space(type), dynamic)


def _input_type(function: FuncOp, index: int, options: Options) -> BaseMemRefType:
    """The buffer type of an argument that is a tensor, or was one."""
    type = function.signature.inputs[index]
    if isinstance(type, BaseMemRefType):
        return type
    assert isinstance(type, TensorType)
    buffer, layout = _boundary_type(type, options), function.argument_attr(index, "bufferization.buffer_layout")
    has_layout = isinstance(buffer, MemRefType) and isinstance(layout, AffineMap | StridedLayout)
    return buffer.replace(layout=layout) if has_layout else buffer


def _result_type(type: Type, options: Options) -> Type:
    return _boundary_type(type, options) if isinstance(type, TensorType) else type


@bufferizable
class FuncModel(Model[FuncOp]):
    def is_writable(self, op: FuncOp, value: Value, context: Context) -> bool:
        declared = op.argument_attr(value.index, "bufferization.writable") if value.block.is_entry else None
        return declared is not bool_attr(False)

    def buffer_type(self, op: FuncOp, value: Value, builder: BufferBuilder) -> TypeRule:
        assert isinstance(value, BlockArgument)
        return _input_type(op, value.index, builder.options) if value.block.is_entry else block_argument_type(value)

    def bufferize(self, op: FuncOp, builder: BufferBuilder) -> None:
        options, inputs = builder.options, list(op.signature.inputs)
        if options.strict_boundaries and op.is_declaration and tensor_positions(op.signature.results):
            error = op.loc.error("cannot bufferize bodiless function that returns a tensor")
            raise error.then(op.loc.error("failed to bufferize op"))
        for index in tensor_positions(inputs):
            inputs[index] = _input_type(op, index, options)
        results = tuple(_result_type(type, options) for type in op.signature.results)
        builder.retype_blocks(op.body.blocks)
        for terminator in op.returns:
            builder.move_before(terminator)
            for use in tensor_uses(terminator):
                use.set(builder.value(ToBufferOp(tensor=use.value, buffer=results[use.index])))
        op.function_type = FunctionType(tuple(inputs), results)


@bufferizable
class ReturnModel(Model[ReturnOp]):
    def bufferize(self, op: ReturnOp, builder: BufferBuilder) -> None:
        """The function changes its signature and its returns together."""


def _callee(op: CallOp, context: Context) -> FuncOp:
    function = context.symbols.lookup(op, op.callee)
    assert isinstance(function, FuncOp)
    return function


def _summary(op: CallOp, context: Context) -> FunctionSummary:
    function = _callee(op, context)
    return context.summaries.get(function) or FunctionSummary.opaque(function, fresh=function.is_declaration)


@bufferizable
class CallModel(Model[CallOp]):
    def accesses(self, op: CallOp, context: Context) -> Iterator[Access]:
        summary = _summary(op, context)
        for use in tensor_uses(op):
            aliases = []
            for index in summary.aliases[use.index]:
                is_same = summary.equivalent.get(index) == use.index
                aliases.append(Alias(op.results[index], equivalent=is_same, definite=is_same))
            writes = use.index in summary.writes
            yield Access(use, use.index in summary.reads, writes, aliases, exclusive=writes)

    def defines_contents(self, op: CallOp, result: Value, context: Context) -> bool | None:
        return None if result.index in _summary(op, context).equivalent else True

    def is_writable(self, op: CallOp, value: Value, context: Context) -> bool:
        return value.index not in _summary(op, context).read_only

    def shared_results(self, op: CallOp, context: Context) -> Iterator[tuple[Value, Value]]:
        for a, b in _summary(op, context).shared if len(op.results) > 1 else ():
            yield op.results[a], op.results[b]

    def buffer_type(self, op: CallOp, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        type = _result_type(_callee(op, builder.context).signature.results[value.index], builder.options)
        assert isinstance(type, BaseMemRefType)
        # The callee may return a buffer whose shape is not the declared one.
        return type.replace(shape=value.shape) if value.type.has_rank else memref_like(value.type, type.space)

    def bufferize(self, op: CallOp, builder: BufferBuilder) -> Sequence[Value]:
        function, arguments = _callee(op, builder.context), builder.buffers_of(op.arguments)
        for use in tensor_uses(op):
            type = _input_type(function, use.index, builder.options)
            arguments[use.index] = builder.adapt(arguments[use.index], type)
        types = [_result_type(type, builder.options) for type in function.signature.results]
        pairs = zip(op.results, builder.add(op.rebuild(arguments, types)).results, strict=True)
        return [builder.cast(new, builder.type_of(old)) if is_tensor(old) else new for old, new in pairs]
