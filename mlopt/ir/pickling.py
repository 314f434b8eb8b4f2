"""What `pickle` and `copy.deepcopy` make of types, attributes and the parts of ops.

Both recurse along references, so whatever can form a long chain is handed to them as a flat list.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mlopt.ir.interning import Interned

Row = tuple[type[Interned], tuple[Any, ...]]


class _Earlier(NamedTuple):
    """Stands for the object of an earlier row."""

    row: int


def flatten_interned(root: Interned) -> list[Row]:
    """The class and fields of `root` and of all that it holds, each after its parts."""
    rows: list[Row] = []
    done: dict[Interned, _Earlier] = {}
    pending = [root]
    while pending:
        item = pending[-1]
        fields = tuple(getattr(item, name) for name in item.__match_args__)
        if missing := [part for part in _parts(fields) if part not in done]:
            pending += missing
        elif pending.pop() not in done:
            done[item] = _Earlier(len(rows))
            rows.append((type(item), _substitute(fields, Interned, done)))
    return rows


def rebuild_interned(rows: list[Row]) -> Interned:
    built: dict[_Earlier, Interned] = {}
    for row, (cls, fields) in enumerate(rows):
        built[_Earlier(row)] = cls(*_substitute(fields, _Earlier, built))
    return built[_Earlier(len(rows) - 1)]


def _parts(field: object) -> Iterator[Interned]:
    if isinstance(field, Interned):
        yield field
    elif type(field) is tuple:
        for member in field:
            yield from _parts(member)


def _substitute(field: Any, kind: type, replacements: dict[Any, Any]) -> Any:
    if isinstance(field, kind):
        return replacements[field]
    return tuple(_substitute(member, kind, replacements) for member in field) if type(field) is tuple else field


def reduce_part(part: object, owner: object, group: str) -> tuple[Any, ...]:
    """A value, use, block or region is copied with its owner, and then found again in the owner's `group`."""
    if owner is None:
        raise TypeError(f"cannot copy or pickle a {type(part).__name__} that belongs to no op")
    return _part, (owner, group, getattr(owner, group).index(part))


def _part(owner: object, group: str, index: int) -> object:
    return getattr(owner, group)[index]
