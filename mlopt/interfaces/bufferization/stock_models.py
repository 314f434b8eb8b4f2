"""Models for common kinds of op. Where one gives `bufferize`, it is for ops that take memrefs as well as tensors."""

from collections.abc import Iterator, Sequence

from mlopt.interfaces import DestinationStyle
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, OpT
from mlopt.interfaces.bufferization.tensors import tensor_uses, touches_tensors
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule
from mlopt.ir import BaseMemRefType, Use, Value


class ReaderModel(Model[OpT]):
    """An op that only reads its tensors."""

    def bufferize(self, op: OpT, builder: BufferBuilder) -> None:
        builder.switch_operands(op)


class OverwritingModel(Model[OpT]):
    """A destination-style op that reads its inputs, and replaces every element of its inits."""

    def reads(self, op: OpT, use: Use, is_init: bool) -> bool:
        return not is_init

    def accesses(self, op: OpT, context: Context) -> Iterator[Access]:
        assert isinstance(op, DestinationStyle)
        uses = tensor_uses(op)
        inits = uses and op.init_uses
        results = iter(op.results)
        # A payload that writes to an init's buffer would destroy the elements that are done, even of an empty tensor.
        is_guarded = bool(inits) and any(touches_tensors(nested) for body in op.regions for nested in body.walk())
        for use in uses:
            is_init = use in inits
            aliases = [Alias(next(results))] if is_init else ()
            yield Access(use, self.reads(op, use, is_init), is_init, aliases, exclusive=is_init and is_guarded)

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value]:
        assert isinstance(op, DestinationStyle)
        if not op.has_tensor_semantics:
            raise op.loc.error("op does not have pure tensor semantics")
        return list(builder.into_inits(op))


class ViewModel(Model[OpT]):
    """The result is all of the first operand's buffer. Any other operand is read."""

    may_copy = False

    def view_type(self, op: OpT, source: BaseMemRefType) -> BaseMemRefType:
        raise NotImplementedError

    def accesses(self, op: OpT, context: Context) -> Iterator[Access]:
        yield Access(op.operand_uses[0], reads=self.may_copy, aliases=[Alias(op.results[0])])
        yield from (access for access in super().accesses(op, context) if access.use.index)

    def buffer_type(self, op: OpT, value: Value, builder: BufferBuilder) -> TypeRule:
        return Derived(op.operands[:1], lambda source: self.view_type(op, source))
