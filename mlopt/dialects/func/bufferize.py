"""Bufferization of functions, calls and returns."""

from mlopt.dialects.bufferization.ops import ToBufferOp
from mlopt.dialects.func.boundaries import CallModel, input_type, result_type
from mlopt.dialects.func.ops import CallOp, FuncOp, ReturnOp
from mlopt.interfaces.bufferization.control_flow import block_argument_type
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.tensors import tensor_positions, tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule
from mlopt.ir import (
    BaseMemRefType,
    BlockArgument,
    FunctionType,
    Value,
    bool_attr,
)


@bufferizable
class FuncModel(Model[FuncOp]):
    def is_writable(self, op: FuncOp, value: Value, context: Context) -> bool:
        declared = op.argument_attr(value.index, "bufferization.writable") if value.block.is_entry else None
        return declared is not bool_attr(False)

    def buffer_type(self, op: FuncOp, value: Value, builder: BufferBuilder) -> TypeRule:
        assert isinstance(value, BlockArgument)
        if not value.block.is_entry:
            return block_argument_type(value)
        type = input_type(op, value.index, builder.options)
        assert isinstance(type, BaseMemRefType)
        return type

    def bufferize(self, op: FuncOp, builder: BufferBuilder) -> None:
        options, inputs = builder.options, list(op.signature.inputs)
        if options.strict_boundaries and op.is_declaration and tensor_positions(op.signature.results):
            error = op.loc.error("cannot bufferize bodiless function that returns a tensor")
            raise error.then(op.loc.error("failed to bufferize op"))
        for index in tensor_positions(inputs):
            inputs[index] = input_type(op, index, options)
        results = tuple(result_type(type, options) for type in op.signature.results)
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


bufferizable(CallModel[CallOp])
