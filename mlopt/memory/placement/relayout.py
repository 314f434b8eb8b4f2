"""Moving the users of a buffer to one with the same shape and another layout.

Invariant: each user is either a view whose type follows from its source's, or an op that accepts the new layout.
"""

from mlopt.interfaces import ViewLike
from mlopt.interfaces.destinations import AnyLayout
from mlopt.ir import MemRefType, Value


def view_types(buffer: Value, type: MemRefType) -> dict[Value, MemRefType] | None:
    """The types that `buffer` and its views would have in a buffer of `type`. None if some user needs the old one."""
    types, pending = {buffer: type}, [buffer]
    while pending:
        view = pending.pop()
        for user in view.users:
            if isinstance(user, ViewLike) and (new := user.type_for_source(types[view])):
                types[user.results[0]] = new
                pending.append(user.results[0])
            elif not (isinstance(user, AnyLayout) and user.accepts_layout(types[view])):
                return None
    return types
