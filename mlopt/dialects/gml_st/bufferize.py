"""Bufferization of the tiled loop. Every trip works on the buffers of the outputs, and copies what it yields there."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.gml_st.ops import LoopOp, YieldOp
from mlopt.interfaces import constant_int
from mlopt.interfaces.bufferization.accesses import Access, Alias, Facts
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.bufferization.type_rules import TypeRule, same_buffer_type
from mlopt.ir import Use, Value


@bufferizable
class LoopModel(Model[LoopOp]):
    def accesses(self, op: LoopOp, context: Context) -> Iterator[Access]:
        for use, arg in op.input_bindings:
            if is_tensor(arg):
                yield Access(use, reads_through=arg, exclusive=True)
        for use, arg, result in zip(op.init_uses, op.iter_args, op.results, strict=True):
            yield Access(use, _may_skip(op), True, [Alias(result)], reads_through=arg, exclusive=True)

    def is_writable(self, op: LoopOp, value: Value, context: Context) -> bool:
        """Every trip needs the inputs as they were."""
        return value.op is not None or value in op.iter_args

    def buffer_type(self, op: LoopOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return same_buffer_type(op.init_uses[value.index].value if value.op else op.operand_for(value))

    def extra_copies(self, op: LoopOp, facts: Facts) -> Iterator[tuple[Use, str]]:
        outputs = op.iter_args
        for own, use in zip(outputs, op.yielded_uses, strict=True):
            if not facts.are_equivalent(own, use.value) and any(facts.may_alias(use.value, arg) for arg in outputs):
                yield use, "an output of gml_st.loop would be overwritten before the yield has read it"

    def bufferize(self, op: LoopOp, builder: BufferBuilder) -> Sequence[Value]:
        outputs = op.init_uses
        builder.retype_all(op.body.entry.args)
        builder.switch_operands(op)
        builder.point.block.insert(op.refitted(), op)
        return [use.value for use in outputs]


def _may_skip(op: LoopOp) -> bool:
    bounds = zip(map(constant_int, op.lower_bound), map(constant_int, op.upper_bound), strict=True)
    return any(first is None or limit is None or limit <= first for first, limit in bounds)


@bufferizable
class YieldModel(Model[YieldOp]):
    def bufferize(self, op: YieldOp, builder: BufferBuilder) -> None:
        loop = op.parent
        assert isinstance(loop, LoopOp)
        if builder.context.model_of(loop) is None:
            return
        for value, output in zip(op.values, loop.init_uses, strict=True):
            builder.copy(builder.buffer_of(value), builder.buffer_of(output.value), "gml_st.yield updates an output")
        op.set_operands(())
