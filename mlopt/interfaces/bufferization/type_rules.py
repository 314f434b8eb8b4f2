"""How a model gives the type of a tensor's buffer, perhaps in terms of other buffers' types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Attribute, BaseMemRefType, MemRefType, RankedType, ShapedType, UnrankedMemRefType, Value
from mlopt.ir.layouts import dynamic_layout
from mlopt.limits import temporary_cache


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


def memref_like(type: ShapedType, space: Attribute | None = None, dynamic: bool = False) -> BaseMemRefType:
    """A memref of the same shape and elements, with the identity layout or a fully `dynamic` one."""
    return _memref_like(type, space, dynamic)


@temporary_cache
def _memref_like(type: ShapedType, space: Attribute | None, dynamic: bool) -> BaseMemRefType:
    if not isinstance(type, RankedType):
        return UnrankedMemRefType(type.element, space)
    return MemRefType(type.element, type.shape, dynamic_layout(type.rank) if dynamic else None, space)
