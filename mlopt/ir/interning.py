"""Immutable objects that exist once per value, so that `is` and `==` agree and hashing is free."""

from collections.abc import Callable
from typing import Any, ClassVar, Self, dataclass_transform

Show = Callable[["Interned"], str]
"""Spells a nested type or attribute. The printer passes one that knows about aliases."""


@dataclass_transform(frozen_default=True, eq_default=False)
class Interned:
    """Annotated names in a subclass become its fields and constructor arguments."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _instances: ClassVar[dict[tuple[Any, ...], Any]]

    def __init_subclass__(cls) -> None:
        hints = (item for base in reversed(cls.__mro__[:-1]) for item in base.__annotations__.items())
        fields = tuple(name for name, hint in hints if "ClassVar" not in str(hint))
        cls.__match_args__ = fields  # type: ignore[misc]
        cls._instances = {}

    def __new__(cls, *args: Any, **named: Any) -> Self:
        if named or (found := cls._instances.get(args)) is None:
            return cls._intern(args, named)
        return found  # type: ignore[no-any-return]

    @classmethod
    def _intern(cls, args: tuple[Any, ...], named: dict[str, Any]) -> Self:
        names = cls.__match_args__
        rest = (named[name] if name in named else getattr(cls, name) for name in names[len(args) :])
        fields = cls.normalize(*args, *rest)
        instance: Self | None = cls._instances.get(fields)
        if instance is None:
            instance = cls._instances[fields] = object.__new__(cls)
            vars(instance).update(zip(names, fields, strict=True))
        if not named:
            cls._instances[args] = instance
        return instance

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        """The canonical fields, for classes where several spellings mean one value."""
        return fields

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
