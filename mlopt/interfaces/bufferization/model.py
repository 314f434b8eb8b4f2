"""How an op takes part in bufferization.

A model says what the op does with its tensor operands, and rewrites it to work on their buffers.
Deciding on copies, and making them, is the driver's job.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, get_args

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import FunctionLike, Symbols
from mlopt.interfaces.bufferization.accesses import Access, FunctionSummary, Subset
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule
from mlopt.ir import Operation, Region, TensorType, Use, Value
from mlopt.ods import RuleTable
from mlopt.ods.rules import classes_in

OpT = TypeVar("OpT", bound=Operation)

AnyBuilder: TypeAlias = Any
"""A `BufferBuilder`, as each model annotates it. That is a rewriter which makes memref ops, so it lies above here."""


class Facts(Protocol):
    """What the finished analysis knows."""

    def are_equivalent(self, a: Value, b: Value) -> bool: ...
    def may_alias(self, a: Value, b: Value) -> bool: ...
    def aliases_of(self, value: Value) -> Iterable[Value]: ...
    def is_written(self, value: Value) -> bool: ...
    def is_writable(self, value: Value) -> bool: ...
    def lies_in(self, value: Value, subset: Subset) -> bool: ...
    def explain_origin(self, value: Value, error: DiagnosticError) -> DiagnosticError: ...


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


class Model(Generic[OpT]):
    """`accesses` and `bufferize` are required. The defaults of the rest suit most ops."""

    def accesses(self, op: OpT, context: Context) -> Iterable[Access]:
        """One for each tensor operand. By default, each is only read."""
        return [Access(use, reads=True) for use in tensor_uses(op)]

    def bufferize(self, op: OpT, builder: AnyBuilder) -> Sequence[Value] | None:
        """What replaces each result: a buffer, or for now another tensor. None keeps the op."""
        raise NotImplementedError

    def buffer_type(self, op: OpT, value: Value[TensorType], builder: AnyBuilder) -> TypeRule | None:
        """For a result or block argument. None means that of an equivalent operand, or else unknown."""
        return None

    def is_writable(self, op: OpT, value: Value, context: Context) -> bool:
        return True

    def defines_contents(self, op: OpT, result: Value, context: Context) -> bool | None:
        """False for uninitialised memory. None means true, unless the result only passes a tensor on."""
        return None

    def shared_results(self, op: OpT, context: Context) -> Iterable[tuple[Value, Value]]:
        """Pairs of results that may share a buffer whatever the operands are."""
        return ()

    def repeats(self, op: OpT, region: Region) -> bool | None:
        """Whether the region may run more than once. None leaves that to the op's interfaces."""
        return None

    def is_elementwise(self, op: OpT, read: Use, write: Use) -> bool:
        """Whether each element is read before the same element is written, and never after."""
        return False

    def cannot_conflict(self, op: OpT, read: Use, write: Use) -> bool:
        """Whether the op, which owns `read`, is immune to `write`."""
        return False

    def subset(self, op: OpT) -> Subset | None:
        return None

    def check(self, op: OpT, facts: Facts, options: Options) -> None:
        """Raise an error if the op cannot be bufferized as analysed."""

    def extra_copies(self, op: OpT, facts: Facts) -> Iterable[tuple[Use, str]]:
        """Uses that need a copy for what the model declares to be true, each with the reason."""
        return ()


class ReaderModel(Model[OpT]):
    """An op that only reads its tensors, and takes buffers just as well."""

    def bufferize(self, op: OpT, builder: AnyBuilder) -> None:
        builder.switch_operands(op)


MODELS = RuleTable[Model[Any]]("bufferize")
ModelT = TypeVar("ModelT", bound=type[Model[Any]])


def bufferizable(model: ModelT) -> ModelT:
    """Register a model for the op class, or union of classes, in its base's brackets."""
    (root,) = get_args(vars(model)["__orig_bases__"][0])
    MODELS.add(classes_in(root), model())
    return model
