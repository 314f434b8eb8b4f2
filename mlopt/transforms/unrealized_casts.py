"""Erasing the unrealized conversion casts that lead back to the types that they started from."""

from mlopt.analysis.graphs import postorder
from mlopt.dialects.builtin.ops import UnrealizedConversionCastOp
from mlopt.ir import Operation, Type, Value
from mlopt.rewrite import Rewriter

Cast = UnrealizedConversionCastOp
_Forms = dict[tuple[Type, ...], list[Value]]
"""The values along a chain of casts, by their types."""


def reconcile_casts(root: Operation) -> None:
    casts = root.find_all(Cast)
    _bypass_round_trips(casts)
    live = set(postorder([cast for cast in casts if not all(isinstance(op, Cast) for op in cast.users)], _feeders))
    for cast in casts:
        if cast not in live:
            cast.erase()


def _feeders(cast: Cast) -> list[Cast]:
    return [value.op for value in cast.inputs if isinstance(value.op, Cast)]


def _previous(cast: Cast) -> Cast | None:
    """The cast whose results are exactly the inputs of this one."""
    previous = cast.inputs[0].defined_by(Cast) if cast.inputs else None
    return previous if previous and list(previous.results) == cast.inputs else None


def _bypass_round_trips(casts: list[Cast]) -> None:
    """Walk down each tree of casts, and keep the values on the way from its root."""
    following: dict[Cast | None, list[Cast]] = {}
    for link in casts:
        following.setdefault(_previous(link), []).append(link)
    rewriter = Rewriter()
    for first in following.get(None, ()):
        forms: _Forms = {first.operand_types: first.inputs}
        pending: list[Cast | tuple[Type, ...]] = [first]
        while pending:
            cast = pending.pop()
            if isinstance(cast, tuple):
                del forms[cast]  # The walk leaves the cast that gave these types.
                continue
            if cast.result_types in forms:
                for result, value in zip(cast.results, forms[cast.result_types], strict=True):
                    rewriter.replace_uses(result, value)
            else:
                forms[cast.result_types] = list(cast.results)
                pending.append(cast.result_types)
            pending += following.get(cast, ())
