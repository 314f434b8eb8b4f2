"""The terms in which a model says what an op does with buffers, and in which the analysis answers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import FunctionLike, Slice
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import tensor_positions
from mlopt.ir import Builder, Use, Value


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


class Subset(NamedTuple):
    """An op overwrites a part of `dest` with `source`."""

    source: Use
    dest: Use
    is_extracted_by: Callable[[Value], bool]
    """Whether a value is that very part of `dest`."""
    needs: Sequence[Value]
    """The values that it takes to name the part."""
    extract: Callable[[Builder], Value | None]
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

    @property
    def options(self) -> Options: ...
    @property
    def scratch(self) -> dict[Any, Any]: ...
    def access_of(self, use: Use) -> Access: ...
    def are_equivalent(self, a: Value, b: Value) -> bool: ...
    def may_alias(self, a: Value, b: Value) -> bool: ...

    def class_of(self, value: Value) -> Hashable:
        """The same for two values just if they `may_alias`."""

    def have_same_shape(self, a: Value, b: Value) -> bool: ...
    def aliases_of(self, value: Value) -> Iterable[Value]: ...
    def is_written(self, value: Value) -> bool: ...
    def is_writable(self, value: Value) -> bool: ...
    def lies_in(self, value: Value, subset: Subset) -> bool: ...
    def explain_origin(self, value: Value, error: DiagnosticError) -> DiagnosticError: ...
