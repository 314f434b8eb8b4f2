"""Immutable objects that exist once per value, so that `is` and `==` agree and hashing is free.

An object is complete before any other thread can find it, and is forgotten once nothing refers to it.
"""

from collections.abc import Callable, Iterator
from threading import RLock
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform
from weakref import WeakValueDictionary

Show = Callable[["Interned"], str]
"""Spells a nested type or attribute. The printer passes one that knows about aliases."""

_PUBLISHING = RLock()


def _is_class_variable(hint: object) -> bool:
    return "ClassVar" in hint if isinstance(hint, str) else getattr(hint, "__origin__", hint) is ClassVar


@dataclass_transform(frozen_default=True, eq_default=False)
class Interned:
    """Annotated names in a subclass become its fields and constructor arguments."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _instances: ClassVar[WeakValueDictionary[tuple[Any, ...], Any]]

    def __init_subclass__(cls) -> None:
        hints = (item for base in reversed(cls.__mro__[:-1]) for item in base.__annotations__.items())
        fields = tuple(name for name, hint in hints if not _is_class_variable(hint))
        cls.__match_args__ = fields  # type: ignore[misc]
        cls._instances = WeakValueDictionary()

    def __new__(cls, *args: Any, **named: Any) -> Self:
        if named or (found := cls._instances.get(args)) is None:
            return cls._intern(args, named)
        return found  # type: ignore[no-any-return]

    @classmethod
    def _intern(cls, args: tuple[Any, ...], named: dict[str, Any]) -> Self:
        names = cls.__match_args__
        rest = [named[name] if name in named else getattr(cls, name) for name in names[len(args) :]]
        fields = cls.normalize(*args, *rest)
        fresh = object.__new__(cls)
        vars(fresh).update(zip(names, fields, strict=True))
        fresh.verify()
        with _PUBLISHING:
            instance: Self = cls._instances.setdefault(fields, fresh)
            if rest and not named:
                cls._instances[args] = instance
        return instance

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """`pickle` recurses along references, so it gets a flat list, however deep the nesting."""
        return _rebuild, (_flatten(self),)

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        """The canonical fields, for classes where several spellings mean one value."""
        return fields

    def verify(self) -> None:
        """Raise `ValueError` if the fields make no sense together. No such object ever comes to exist."""

    def replace(self, **changes: Any) -> Self:
        """This object with some fields changed."""
        return type(self)(*(changes.get(name, getattr(self, name)) for name in self.__match_args__))

    def render(self, show: Show) -> str:
        """The MLIR text, with `show` applied to nested types and attributes."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.render(str)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


class Type(Interned):
    """The type of a value."""


class Attribute(Interned):
    """Compile-time data."""

    def render_bare(self, show: Show) -> str:
        """The text in places where the types i64 and f64 go without saying."""
        return show(self)


_Row = tuple[type[Interned], tuple[Any, ...]]


class _Earlier(NamedTuple):
    """Stands for the object of an earlier row."""

    row: int


def _flatten(root: Interned) -> list[_Row]:
    """The class and fields of `root` and of all that it holds, each after its parts."""
    rows: list[_Row] = []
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


def _rebuild(rows: list[_Row]) -> Interned:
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
