"""Why a copy exists. The pass that makes a copy puts the reason on it, as plain data that refers to no other op."""

from typing import Any, NamedTuple, Self, TypeVar

from mlopt.ir import Builder, Location
from mlopt.ods import Op


class Witness(NamedTuple):
    """A place that shows why a copy is needed."""

    role: str
    loc: Location


class CopyReason(NamedTuple):
    """`why` is a phrase such as "tensor.concat copies its inputs"."""

    why: str
    remedy: str | None = None
    """What the program could do instead."""
    cure: str | None = None
    """The flag of a pass that tries to apply the remedy."""
    witnesses: tuple[Witness, ...] = ()
    declined: str | None = None
    """Why `cure` leaves this copy. It completes "the pass keeps it, since"."""
    options: tuple[str, ...] = ()
    """Pass options that may avoid the copy, as `name` or `name=value`. A report offers those that the user can set."""


NOT_OWNED = CopyReason(
    "the caller frees what a function returns, and the function may not own this buffer",
    "do not return an argument, a constant or a view of one",
    options=("donate-arguments",),
)


class MayCopy(Op):
    """Copies, or may once it is bufferized. Its reason is no attribute, so it is neither printed nor compared."""

    copy_reason: CopyReason | None = None

    def rebuild(self, *parts: Any, **named_parts: Any) -> Self:
        rebuilt = super().rebuild(*parts, **named_parts)
        rebuilt.copy_reason = self.copy_reason
        return rebuilt


class CopyLike(MayCopy):
    """Copies its first operand to its second, or else to its result."""


MayCopyT = TypeVar("MayCopyT", bound=MayCopy)


def add_explained(builder: Builder, copy: MayCopyT, reason: CopyReason | None) -> MayCopyT:
    copy.copy_reason = reason
    return builder.add(copy)
