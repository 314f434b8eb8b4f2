"""Why a copy exists. The reason travels in the copy's location, so it survives later passes."""

from typing import NamedTuple

from mlopt.ir import Location, Use, Value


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


Reason = Conflict | ReadOnly | SharedByThreads | Required


class ExplainedLocation(Location):
    __slots__ = ("reason",)

    def __init__(self, place: Location, reason: Reason) -> None:
        super().__init__(place.source, place.offset)
        self.written = place.written
        self.reason = reason
