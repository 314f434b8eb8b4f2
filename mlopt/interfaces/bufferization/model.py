"""How an op takes part in bufferization. Its `Model` must say two things:

    accesses    what the op does with the buffer of each tensor operand, for the analysis
    bufferize   how to do the same on buffers, for the rewrite

Deciding on copies, and making them, is the driver's job. The other hooks come in three groups, for ops with unusual
results, with accesses that overlap less than they seem to, or with regions. Most models override none of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar, get_args

from mlopt.interfaces import Branch, DestinationStyle, FunctionLike, Slice, Symbols
from mlopt.interfaces.bufferization.accesses import Access, Facts, FunctionSummary, Subset
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, own_buffer_type, tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.interfaces.destinations import ElementwiseAccess
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import (
    Attribute,
    BaseMemRefType,
    Block,
    BufferLikeType,
    InsertPoint,
    MemRefType,
    Operation,
    Region,
    TensorType,
    Type,
    Use,
    Value,
)
from mlopt.ods import RuleTable
from mlopt.ods.rules import classes_in

OpT = TypeVar("OpT", bound=Operation)


class ResultHooks(Generic[OpT]):
    """For values that are something other than writable, initialised, and in an operand's buffer or a new one."""

    def buffer_type(self, op: OpT, value: Value[TensorType], builder: BufferBuilder) -> TypeRule | None:
        """For a result or block argument. None means that of an equivalent operand, or else unknown."""

    def is_writable(self, op: OpT, value: Value, context: Context) -> bool:
        return True

    def defines_contents(self, op: OpT, result: Value, context: Context) -> bool | None:
        """False for uninitialised memory. None means true, unless the result only passes a tensor on."""

    def shared_results(self, op: OpT, context: Context) -> Iterable[tuple[Value, Value]]:
        """Pairs of results that may share a buffer whatever the operands are."""
        return ()


class ConflictHooks(Generic[OpT]):
    """Proofs that a read and a write of one buffer do not conflict. They only ever save copies."""

    def is_elementwise(self, op: OpT, read: Use, write: Use) -> bool:
        """Whether each element is read before the same element is written, and never after."""
        return isinstance(op, ElementwiseAccess) and op.is_elementwise(read, write)

    def cannot_conflict(self, op: OpT, read: Use, write: Use) -> bool:
        """Whether the op, which owns `read`, is immune to `write`."""
        return False

    def subset(self, op: OpT) -> Subset | None:
        """For an op that inserts one tensor into another, the part that it replaces."""


class RegionHooks(Generic[OpT]):
    """For an op whose `accesses` hold only if its regions behave, as a loop's do if it yields the right buffers."""

    def repeats(self, op: OpT, region: Region) -> bool | None:
        """Whether the region may run more than once. None leaves that to the op's interfaces."""

    def check(self, op: OpT, facts: Facts, options: Options) -> None:
        """Raise an error if the op cannot be bufferized as analysed."""

    def extra_copies(self, op: OpT, facts: Facts) -> Iterable[tuple[Use, str]]:
        """Uses that need a copy for what the model declares to be true, each with the reason.

        It is the last hook to see the facts, so it keeps in `facts.scratch` what `bufferize` must know.
        """
        return ()


class Model(ResultHooks[OpT], ConflictHooks[OpT], RegionHooks[OpT]):
    """All that an op must say. Those in `stock_models` say it for the commonest kinds."""

    def accesses(self, op: OpT, context: Context) -> Iterable[Access]:
        """One for each tensor operand. By default, each is only read."""
        return [Access(use, reads=True) for use in tensor_uses(op)]

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value] | None:
        """What replaces each result: a buffer, or for now another tensor. None keeps the op."""
        raise NotImplementedError


class Context:
    """What models share during one run."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.symbols = Symbols()
        self.summaries: dict[FunctionLike, FunctionSummary] = {}
        self.recursive: set[FunctionLike] = set()
        """The functions that reach a recursion."""
        self.exempt: set[Operation] = set()
        """Ops that stay on tensors although the options allow them."""
        self.scratch: dict[Any, Any] = {}
        """A model may keep state here, under a key of its own."""

    def allows(self, op: Operation) -> bool:
        return self.options.allows(op) and op not in self.exempt

    def model_of(self, op: Operation) -> Model[Any] | None:
        """None for an op that has no model, or that the options leave alone."""
        model = MODELS.first(op)
        return model if model and self.allows(op) else None

    def subset_of(self, op: Operation) -> Subset | None:
        model = self.model_of(op)
        return model.subset(op) if model else None


class BufferBuilder(Rewriter):
    """What `bufferize` rewrites with. The driver's subclass supplies the methods that make ops or infer types."""

    context: Context
    options: Options

    # Types

    def type_of(self, value: Value) -> BaseMemRefType:
        """The type of the memref that a tensor has, or will have."""
        raise NotImplementedError

    def buffer_type_of(self, value: Value) -> BufferLikeType:
        """Like `type_of`, also for a dialect's own tensor, whose buffer may be no memref."""
        if isinstance(value.type, BufferLikeType):
            return value.type
        return own_buffer_type(value.type) or self.type_of(value)

    def forget_types(self, op: Operation) -> None:
        """The types of its block arguments are worked out again, since its regions have been rewritten."""
        raise NotImplementedError

    def default_space(self, op: Operation, type: Type) -> Attribute | None:
        """The memory space for a tensor of `op` that nothing else gives one to."""
        if self.options.must_infer_memory_space:
            raise op.loc.error("could not infer memory space")
        return self.options.encoded_space(type)

    # Between tensors and buffers

    def buffer_of(self, value: Value) -> Value:
        """The buffer of a tensor. Any other value is returned as it is."""
        raise NotImplementedError

    def buffers_of(self, values: Iterable[Value]) -> list[Value]:
        return [self.buffer_of(value) for value in values]

    def tensor_of(self, buffer: Value, type: Type, point: InsertPoint) -> Value:
        """A tensor for users that are not bufferized yet."""
        raise NotImplementedError

    def switch_operands(self, op: Operation) -> None:
        """Give an op that takes tensors and buffers alike the buffers of its operands."""
        for use in tensor_uses(op):
            use.set(self.buffer_of(use.value))

    def into_inits(self, op: DestinationStyle) -> list[Value]:
        """Repeat a destination-style op on buffers, with no result. Returns the buffers of its inits."""
        buffers = self.buffers_of(op.operands)
        rebuilt = op.rebuild(buffers, (), [region.take() for region in op.regions])
        self.point.block.insert(rebuilt, self.point.anchor)
        return [use.value for use in rebuilt.init_uses]

    def retype(self, value: Value, type: BufferLikeType) -> None:
        """Turn a tensor result or block argument into a buffer, in place."""
        uses, old = value.uses, value.type
        value.set_type(type)
        if uses:
            to_tensor = self.tensor_of(value, old, InsertPoint.after_definition(value))
            for use in uses:
                use.set(to_tensor)

    def retype_all(self, values: Iterable[Value]) -> None:
        for value, type in [(value, self.buffer_type_of(value)) for value in values if is_tensor(value)]:
            self.retype(value, type)

    def retype_blocks(self, blocks: Sequence[Block]) -> None:
        """Turn the blocks' tensor arguments into buffers, and make the branches to them pass buffers."""
        args = [arg for block in blocks for arg in block.args if is_tensor(arg)]
        self.retype_all(args)
        for arg in args:
            for branch, index in reversed(arg.block.incoming):
                if not isinstance(branch, Branch):
                    message = "cannot bufferize ops with block references that do not implement BranchOpInterface"
                    raise branch.error(message)
                use = branch.successor_uses(index)[arg.index]
                with self.at(InsertPoint.before(branch)):
                    use.set(self.cast(self.buffer_of(use.value), arg.type))

    # Memory

    def cast(self, buffer: Value, type: Type) -> Value:
        raise NotImplementedError

    def adapt(self, buffer: Value, type: BufferLikeType) -> Value:
        """Like `cast`, but copies a buffer whose layout may not fit."""
        raise NotImplementedError

    def subview(self, buffer: Value, slice: Slice, shape: Sequence[int]) -> Value:
        """`shape` may leave out dimensions of size one."""
        raise NotImplementedError

    def allocate(self, type: MemRefType, sizes: Sequence[Value]) -> Value:
        raise NotImplementedError

    def copy(self, source: Value, target: Value, why: str | CopyReason) -> None:
        """`why` is what `--explain-copies` will say."""
        raise NotImplementedError

    def dynamic_sizes(self, value: Value) -> list[Value]:
        raise NotImplementedError

    def tensor_like(self, value: Value, copy: bool = False, why: CopyReason | None = None) -> Value:
        """A new tensor with the sizes and memory space of `value`, and with `copy` its contents too."""
        raise NotImplementedError

    def tensor_sized(self, value: Value, dynamic: Sequence[Value]) -> Value:
        """A new tensor with the type and memory space of `value`, and these dynamic sizes."""
        raise NotImplementedError


MODELS = RuleTable[Model[Any]]("bufferize")
ModelT = TypeVar("ModelT", bound=type[Model[Any]])


def bufferizable(model: ModelT) -> ModelT:
    """Register a model for the op class, or union of classes, in its base's brackets.

    A model that needs no subclass is registered by a call: `bufferizable(ReaderModel[MyOp])`.
    """
    (root,) = get_args(model) or get_args(vars(model)["__orig_bases__"][0])
    MODELS.add(classes_in(root), model())
    return model
