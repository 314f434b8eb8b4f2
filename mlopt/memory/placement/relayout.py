"""Moving the users of a buffer to one with the same shape and another layout.

Invariant: each user is either a view whose type follows from its source's, or an op that accepts the new layout.
"""

from collections.abc import Container, Iterable

from mlopt.interfaces import ViewLike
from mlopt.interfaces.destinations import AnyLayout
from mlopt.ir import MemRefType, Value
from mlopt.ir.layouts import dynamic_layout


def view_types(buffer: Value, type: MemRefType, ends: Container[Value] = ()) -> dict[Value, MemRefType] | None:
    """The types that `buffer` and its views would have in a buffer of `type`. None if some user needs the old one.

    The users of `ends` are left out.
    """
    types, pending = {buffer: type}, [buffer]
    while pending:
        view = pending.pop()
        for user in () if view in ends else view.users:
            if isinstance(user, ViewLike) and (new := user.type_for_source(types[view])):
                types[user.results[0]] = new
                pending.append(user.results[0])
            elif not (isinstance(user, AnyLayout) and user.accepts_layout(types[view])):
                return None
    return types


class Postponed(dict[Value, None]):
    """Views whose own views get their types last. Else each link of a chain of pads would retype all before it."""

    def offer(self, views: Iterable[Value]) -> None:
        """Take those whose users accept any layout. Nothing may need those users' types, or add to them."""
        for view in views:
            type = view.type_as(MemRefType)
            # Which dimensions a view drops is worked out from its own type and its source's, which would not agree.
            keeps_rank = all(user.results[0].rank == type.rank for user in view.users if isinstance(user, ViewLike))
            if keeps_rank and view_types(view, type.replace(layout=dynamic_layout(type.rank)), self):
                self[view] = None

    def retype(self) -> None:
        """The latest goes first, since it may lead to earlier ones."""
        while self:
            view, _ = self.popitem()
            types = view_types(view, view.type_as(MemRefType))
            assert types
            for each, type in types.items():
                each.set_type(type)
                self.pop(each, None)
