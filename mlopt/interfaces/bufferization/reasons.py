"""Why a copy exists. The reason travels in the copy's location, so it survives later passes."""

from typing import NamedTuple

from mlopt.ir import Builder, Location, Use, Value
from mlopt.ir.values import OpT


class Conflict(NamedTuple):
    """In place, `write` would destroy what `definition` left for `read`."""

    definition: Value
    write: Use
    read: Use


class ReadOnly(NamedTuple):
    """In place, `write` would reach the memory of `value`, which may not be written."""

    value: Value
    write: Use


class SharedByThreads(NamedTuple):
    """In place, all iterations of a parallel loop would write one buffer."""

    write: Use


class Required(NamedTuple):
    """No analysis could avoid it. `why` is a phrase such as "tensor.concat copies its inputs"."""

    why: str
    remedy: str | None = None
    """What the program could do instead."""
    cure: str | None = None
    """The flag of a pass that tries to apply the remedy."""


NOT_OWNED = Required(
    "the caller frees what a function returns, and the function may not own this buffer",
    "do not return an argument, a constant or a view of one; --bufferize-pipeline=donate-arguments drops results "
    "that are just an updated argument",
)

Reason = Conflict | ReadOnly | SharedByThreads | Required


class ExplainedLocation(Location):
    __slots__ = ("reason",)

    def __init__(self, place: Location, reason: Reason) -> None:
        super().__init__(place.source, place.offset)
        self.written = place.written
        self.reason = reason


def add_explained(builder: Builder, copy: OpT, reason: Reason) -> OpT:
    """Add an op that copies, or that will become a copy."""
    builder.add(copy).loc = ExplainedLocation(builder.loc, reason)
    return copy
