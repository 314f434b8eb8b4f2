"""Whole models for ops that take memrefs as well as tensors. Any other op overrides `bufferize`."""

from collections.abc import Iterator, Sequence

from mlopt.interfaces import DestinationStyle
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import AnyBuilder, Context, Model, OpT
from mlopt.interfaces.bufferization.tensors import tensor_uses, touches_tensors
from mlopt.ir import Use, Value


class ReaderModel(Model[OpT]):
    """An op that only reads its tensors."""

    def bufferize(self, op: OpT, builder: AnyBuilder) -> None:
        builder.switch_operands(op)


class OverwritingModel(Model[OpT]):
    """A destination-style op that reads its inputs, and replaces every element of its inits."""

    def reads(self, op: OpT, use: Use, is_init: bool) -> bool:
        return not is_init

    def accesses(self, op: OpT, context: Context) -> Iterator[Access]:
        assert isinstance(op, DestinationStyle)
        inits = tensor_uses(op) and op.init_uses
        results = iter(op.results)
        # A payload that writes to an init's buffer would destroy the elements that are done, even of an empty tensor.
        is_guarded = bool(inits) and any(touches_tensors(nested) for body in op.regions for nested in body.walk())
        for use in tensor_uses(op):
            is_init = use in inits
            aliases = [Alias(next(results))] if is_init else ()
            yield Access(use, self.reads(op, use, is_init), is_init, aliases, exclusive=is_init and is_guarded)

    def bufferize(self, op: OpT, builder: AnyBuilder) -> Sequence[Value]:
        assert isinstance(op, DestinationStyle)
        if not op.has_tensor_semantics:
            raise op.loc.error("op does not have pure tensor semantics")
        return list(builder.into_inits(op))
