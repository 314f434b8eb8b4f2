"""How an op takes part in bufferization. Its `Model` must say two things:

    accesses    what the op does with the buffer of each tensor operand, for the analysis
    bufferize   how to do the same on buffers, for the rewrite

Deciding on copies, and making them, is the driver's job. The other hooks come in three groups, for ops with unusual
results, with accesses that overlap less than they seem to, or with regions. Most models override none of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeAlias, TypeVar, get_args

from mlopt.interfaces import FunctionLike, Symbols
from mlopt.interfaces.bufferization.accesses import Access, Facts, FunctionSummary, Subset
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule
from mlopt.interfaces.destinations import ElementwiseAccess
from mlopt.ir import Operation, Region, TensorType, Use, Value
from mlopt.ods import RuleTable
from mlopt.ods.rules import classes_in

OpT = TypeVar("OpT", bound=Operation)

AnyBuilder: TypeAlias = Any
"""A `BufferBuilder`, as each model annotates it. That is a rewriter which makes memref ops, so it lies above here."""


class ResultHooks(Generic[OpT]):
    """For values that are something other than writable, initialised, and in an operand's buffer or a new one."""

    def buffer_type(self, op: OpT, value: Value[TensorType], builder: AnyBuilder) -> TypeRule | None:
        """For a result or block argument. None means that of an equivalent operand, or else unknown."""

    def is_writable(self, op: OpT, value: Value, context: Context) -> bool:
        return True

    def defines_contents(self, op: OpT, result: Value, context: Context) -> bool | None:
        """False for uninitialised memory. None means true, unless the result only passes a tensor on."""

    def shared_results(self, op: OpT, context: Context) -> Iterable[tuple[Value, Value]]:
        """Pairs of results that may share a buffer whatever the operands are."""
        return ()

    def note_facts(self, op: OpT, facts: Facts, context: Context) -> None:
        """For a result in memory that the analysis does not follow: keep in `context.scratch` if it needs a copy."""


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
        """Uses that need a copy for what the model declares to be true, each with the reason."""
        return ()


class Model(ResultHooks[OpT], ConflictHooks[OpT], RegionHooks[OpT]):
    """All that an op must say. Those in `stock_models` say it for the commonest kinds."""

    def accesses(self, op: OpT, context: Context) -> Iterable[Access]:
        """One for each tensor operand. By default, each is only read."""
        return [Access(use, reads=True) for use in tensor_uses(op)]

    def bufferize(self, op: OpT, builder: AnyBuilder) -> Sequence[Value] | None:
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


MODELS = RuleTable[Model[Any]]("bufferize")
ModelT = TypeVar("ModelT", bound=type[Model[Any]])


def bufferizable(model: ModelT) -> ModelT:
    """Register a model for the op class, or union of classes, in its base's brackets.

    A model that needs no subclass is registered by a call: `bufferizable(ReaderModel[MyOp])`.
    """
    (root,) = get_args(model) or get_args(vars(model)["__orig_bases__"][0])
    MODELS.add(classes_in(root), model())
    return model
