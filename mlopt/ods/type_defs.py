"""Declaring a dialect's types and attributes: annotated names are the parameters, and `syntax` gives their text.

The language is that of `mlopt.ods.format`, with the same rules for spacing:

    `text`              a keyword or punctuation
    $name               a parameter, spelt as its annotation says
    params              all parameters, with commas between them
    struct($a, $b)      `a = ..., b = ...` in any order, less those that have their default; also struct(params)
    (... $x^ ...)?      there unless `x` has its default
"""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args, get_origin

from mlopt.ir import Attribute, DialectAttr, DialectType, Type
from mlopt.ir.interning import Interned, Show
from mlopt.ir.layouts import spell_size
from mlopt.ir.strings import quote
from mlopt.ods.format import Spacing
from mlopt.ods.hints import resolved
from mlopt.ods.registry import register_definition
from mlopt.ods.rules import classes_in

Shape = Annotated[tuple[int, ...], "shape"]
"""A parameter that is spelt `4x?x`, ahead of an element type. An unknown size is `DYNAMIC`."""

_REQUIRED = object()
_TOKEN = re.compile(r"`[^`]*`|struct\([^)]*\)|\)\?|\$?\w+|\S")


class Parameter(NamedTuple):
    name: str
    hint: Any
    """Of the value, or of each of its members: int, bool, str, `Shape`, a `Literal`, or classes of IR."""
    is_list: bool
    default: object

    @property
    def is_required(self) -> bool:
        return self.default is _REQUIRED

    def is_set(self, owner: Interned) -> bool:
        return bool(getattr(owner, self.name) != self.default)

    def spell(self, owner: Interned, show: Show, brackets: bool) -> str:
        value = getattr(owner, self.name)
        if not self.is_list:
            return self._spell_one(value, show)
        text = ", ".join(self._spell_one(member, show) for member in value)
        return f"[{text}]" if brackets else text

    def _spell_one(self, value: Any, show: Show) -> str:
        if self.hint == Shape:
            return "".join(f"{spell_size(size)}x" for size in value)
        if self.hint is bool:
            return "true" if value else "false"
        if self.hint is str:
            return quote(value)
        return show(value) if isinstance(value, Interned) else str(value)


class Listing(NamedTuple):
    """Parameters with commas between them, so that a list among them needs square brackets."""

    parameters: tuple[Parameter, ...]
    has_keys: bool


class Group(NamedTuple):
    elements: tuple["Element", ...]
    anchor: Parameter


Element = str | Parameter | Listing | Group


class Definition(Interned):
    """A subclass with a `name=` is registered. Its `verify` may raise `ValueError` with a message for the user."""

    mnemonic: ClassVar[str]
    """Its name with the sigil, as in `!dsp.signal`."""

    syntax: ClassVar[str | None] = None
    """What follows the name. By default that is `<` params `>`, if there are parameters."""

    format: ClassVar[tuple[Element, ...]]

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name is None:
            return
        if not re.fullmatch(r"[a-zA-Z_]\w*\.[a-zA-Z_][\w.]*", name, re.ASCII):
            raise ValueError(f"'{name}' is not of the form 'dialect.name'")
        fields: tuple[str, ...] = cls.__match_args__
        parameters = {field: _parameter(cls, field) for field in fields}
        cls.mnemonic = ("!" if issubclass(cls, Type) else "#") + name
        cls.format = _parse_format(cls.syntax or "`<` params `>`" * bool(parameters), parameters)
        register_definition(cls.mnemonic, cls)

    def render(self, show: Show) -> str:
        return self.mnemonic + "".join(_pieces(self.format, self, show, Spacing()))


class TypeDef(Definition, DialectType):
    """The base of declared types."""


class AttrDef(Definition, DialectAttr):
    """The base of declared attributes."""


def _parameter(cls: type, name: str) -> Parameter:
    owner = next(base for base in cls.__mro__ if name in base.__annotations__)
    written = hint = resolved(owner.__annotations__[name], owner.__module__)
    if type(None) in (members := classes_in(hint)):
        if getattr(cls, name, _REQUIRED) is not None:
            raise TypeError(f"the parameter '{name}' may be None, so that must be its default")
        hint = members[members[0] is type(None)] if len(members) == 2 else hint
    if is_list := get_origin(hint) is tuple and get_args(hint)[1:] == (...,):
        hint = get_args(hint)[0]
    is_plain = hint in (int, bool, str) or (hint == Shape and not is_list) or get_origin(hint) is Literal
    if not (is_plain or holds(hint, Type) or holds(hint, Attribute)):
        raise TypeError(
            f"the parameter '{name}' is a {written}, and not an int, bool, str, Literal, Shape, type, "
            "attribute, or tuple[..., ...] of one of those"
        )
    return Parameter(name, hint, is_list, getattr(cls, name, _REQUIRED))


def holds(hint: Any, base: type) -> bool:
    """Whether a hint names subclasses of `base`, and perhaps None."""
    return all(isinstance(kind, type) and issubclass(kind, (base, type(None))) for kind in classes_in(hint))


def _parse_format(syntax: str, parameters: dict[str, Parameter]) -> tuple[Element, ...]:
    tokens = iter(_TOKEN.findall(syntax))
    unused = dict(parameters)

    def take(token: str) -> Parameter:
        if not token.startswith("$") or token[1:] not in unused:
            raise ValueError(f"unexpected '{token}' in the syntax {syntax!r}")
        return unused.pop(token[1:])

    def listed(text: str) -> tuple[Parameter, ...]:
        names = [f"${name}" for name in parameters] if text.strip() == "params" else text.split(",")
        return tuple(take(name.strip()) for name in names)

    def element(token: str) -> Element:
        if token.startswith("`") and len(token) > 1:
            return token[1:-1]
        if token.startswith("struct("):
            return Listing(listed(token[len("struct(") : -1]), has_keys=True)
        if token == "params":
            if any(parameter.default is None for parameter in list(parameters.values())[:-1]):
                raise ValueError("in `params`, only the last parameter may be None: use struct(params)")
            return Listing(listed(token), has_keys=False)
        return group() if token == "(" else take(token)

    def group() -> Group:
        elements: list[Element] = []
        anchor = None
        for token in tokens:
            if token == ")?" and isinstance(anchor, Parameter) and not any(p.is_required for p in _in(elements)):
                return Group(tuple(elements), anchor)
            if token == "^" and elements:
                anchor = elements[-1]
            elif token != ")?":
                elements.append(element(token))
        raise ValueError(f"a group in {syntax!r} needs an anchor '^', an end ')?', and defaults for its parameters")

    elements = tuple(map(element, tokens))
    for name in unused:
        raise ValueError(f"the syntax {syntax!r} leaves out the parameter '{name}'")
    return elements


def _in(elements: list[Element]) -> Iterator[Parameter]:
    for element in elements:
        if isinstance(element, Listing):
            yield from element.parameters
        elif isinstance(element, Parameter):
            yield element


def _pieces(elements: tuple[Element, ...], owner: Interned, show: Show, spacing: Spacing) -> Iterator[str]:
    for element in elements:
        if isinstance(element, str):
            yield spacing.literal(element)
        elif isinstance(element, Group):
            if element.anchor.is_set(owner):
                yield from _pieces(element.elements, owner, show, spacing)
        elif isinstance(element, Listing):
            yield spacing.before_value() + ", ".join(_entries(element, owner, show))
        elif getattr(owner, element.name) is not None:
            yield spacing.before_value() + element.spell(owner, show, brackets=False)
            if element.hint == Shape:
                spacing.literal("")


def _entries(listing: Listing, owner: Interned, show: Show) -> Iterator[str]:
    for parameter in listing.parameters:
        if listing.has_keys and parameter.is_set(owner):
            yield f"{parameter.name} = {parameter.spell(owner, show, brackets=True)}"
        elif not listing.has_keys and getattr(owner, parameter.name) is not None:
            yield parameter.spell(owner, show, brackets=True)
