"""How an op takes part in bufferization.

A model says what the op does with its tensor operands, and rewrites it to work on their buffers.
Deciding on copies, and making them, is the driver's job.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar, get_args

from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.bufferization.options import Options
from mlopt.interfaces import FunctionLike, Slice, Symbols
from mlopt.ir import BaseMemRefType, Operation, Region, TensorType, Type, Use, Value
from mlopt.ods import RuleTable
from mlopt.ods.rules import classes_in
from mlopt.rewrite import Rewriter

if TYPE_CHECKING:
    from mlopt.dialects.bufferization.builder import BufferBuilder

OpT = TypeVar("OpT", bound=Operation)


class Alias(NamedTuple):
    """If an operand is in place, `value` may share its buffer.

    An `equivalent` alias is that very buffer rather than a part of it, `provided` that each of those
    pairs of values turns out equivalent too. One that is not `definite` may be another buffer instead.
    """

    value: Value
    equivalent: bool = True
    definite: bool = True
    provided: tuple[tuple[Value, Value], ...] = ()


class Access(NamedTuple):
    """What an op does with the buffer of one tensor operand.

    A write that leaves some elements as they were is also a read.
    """

    use: Use
    reads: bool = False
    writes: bool = False
    aliases: Sequence[Alias] = ()
    reads_through: Value | None = None
    """It counts as a read if this value is read."""
    pinned: bool = False
    """It must be in place."""
    exclusive: bool = False
    """The op works on the buffer under another name, so nothing else may write to it meanwhile."""
    lent_as: Value | None = None
    """The memref under which an exclusive access goes on after the op, for as long as that is in use."""
    part: Slice | None = None
    """The only elements that it writes or, if it writes none, reads."""


class Derived(NamedTuple):
    """A buffer type that is a function of the buffer types of `sources`."""

    sources: Sequence[Value]
    derive: Callable[..., BaseMemRefType]


class Joined(NamedTuple):
    """The common buffer type of `sources`, with a dynamic layout if they differ."""

    sources: Sequence[Value]
    mismatch: Callable[[], DiagnosticError]
    """The error for sources in different memory spaces."""


TypeRule = BaseMemRefType | Derived | Joined


def same_buffer_type(source: Value) -> Derived:
    return Derived((source,), lambda type: type)


class Subset(NamedTuple):
    """An op overwrites a part of `dest` with `source`."""

    source: Use
    dest: Use
    is_extracted_by: Callable[[Value], bool]
    """Whether a value is that very part of `dest`."""
    needs: Sequence[Value]
    """The values that it takes to name the part."""
    extract: Callable[[Rewriter], Value | None]
    """Builds a tensor for the part."""
    is_replaced: Callable[[Value], bool] | None = None
    """For an op that inserts together with others: whether a value is the part of any of them."""


class FunctionSummary(NamedTuple):
    """What a function does with its arguments and where its results come from, all by index."""

    reads: set[int]
    writes: set[int]
    aliases: dict[int, list[int]]
    """For an argument, the results that may share its buffer."""
    equivalent: dict[int, int]
    """For a result, the argument that it always is."""
    read_only: set[int]
    """The results that may be memory which nobody may write to."""
    shared: list[tuple[int, int]]
    """Pairs of results that may share a buffer."""

    @staticmethod
    def opaque(function: FunctionLike, fresh: bool) -> FunctionSummary:
        """It may read, write and return any argument. Unless `fresh`, its results may not be written."""
        inputs, results = map(tensor_positions, (function.signature.inputs, function.signature.results))
        read_only = set() if fresh else set(results)
        return FunctionSummary(set(inputs), set(inputs), dict.fromkeys(inputs, results), {}, read_only, [])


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


class Model(Generic[OpT]):
    """`accesses` and `bufferize` are required. The defaults of the rest suit most ops."""

    def accesses(self, op: OpT, context: Context) -> Iterable[Access]:
        """One for each tensor operand. By default, each is only read."""
        return [Access(use, reads=True) for use in tensor_uses(op)]

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value] | None:
        """What replaces each result: a buffer, or for now another tensor. None keeps the op."""
        raise NotImplementedError

    def buffer_type(self, op: OpT, value: Value, builder: BufferBuilder) -> TypeRule | None:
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

    def bufferize(self, op: OpT, builder: BufferBuilder) -> None:
        builder.switch_operands(op)


MODELS = RuleTable[Model[Any]]("bufferize")
ModelT = TypeVar("ModelT", bound=type[Model[Any]])


def bufferizable(model: ModelT) -> ModelT:
    """Register a model for the op class, or union of classes, in its base's brackets."""
    (root,) = get_args(vars(model)["__orig_bases__"][0])
    MODELS.add(classes_in(root), model())
    return model


def is_tensor(value: Value) -> bool:
    return isinstance(value.type, TensorType)


def tensor_positions(types: Sequence[Type]) -> list[int]:
    return [index for index, type in enumerate(types) if isinstance(type, TensorType)]


def tensor_uses(op: Operation) -> list[Use]:
    return [use for use in op.operand_uses if isinstance(use.value.type, TensorType)]


def tensors_defined_by(op: Operation) -> list[Value]:
    """Its tensor results, and the tensor arguments of its blocks."""
    found: list[Value] = [result for result in op.results if isinstance(result.type, TensorType)]
    for region in op.regions:
        found += [arg for block in region.blocks for arg in block.args if isinstance(arg.type, TensorType)]
    return found


def touches_tensors(op: Operation) -> bool:
    if tensor_uses(op) or tensors_defined_by(op):
        return True
    types = (*op.signature.inputs, *op.signature.results) if isinstance(op, FunctionLike) else ()
    return any(isinstance(type, TensorType) for type in types)


def with_wrapper(op: Operation) -> Operation:
    """The op to insert in front of, to come before `op`. Some regions may hold nothing else."""
    parent = op.parent
    return parent if parent and parent.name in ("scf.forall.in_parallel", "vector.mask") else op


def owner_of(value: Value) -> Operation:
    """The op that has `value` as a result or a block argument."""
    owner = value.op or value.block.parent
    assert owner
    return owner
