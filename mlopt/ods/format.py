"""The format strings that give an op both its Lark rule and its printer.

The language is MLIR's assembly format, with the same rules for spacing:

    `text`                      a keyword or punctuation; ` ` forces a space and `` suppresses one
    $name                       an operand group, attribute, region or successor
    type($name)                 the types of a group; `operands` and `results` name a lone group
    functional-type($a, $b)     (types of a) -> types of b
    attr-dict                   the attributes shown nowhere else; also attr-dict-with-keyword
    (... $x^ ...)?              there if the anchor `^` is; (...):(...)? has an alternative
    custom<rule>($a, $b)        the Lark rule `rule`, with the op's `parse_rule` and `print_rule`

A custom directive's hooks get the names in parentheses as their first arguments after the state or
printer. The attributes among those names are left out of attr-dict.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlopt.ods.definition import OpDefinition
from mlopt.ods.fields import AttrField, Field, ValueField


class Literal(NamedTuple):
    text: str


class Variable(NamedTuple):
    field: Field


class TypesOf(NamedTuple):
    field: ValueField


class Signature(NamedTuple):
    inputs: ValueField
    results: ValueField


class AttrDict(NamedTuple):
    with_keyword: bool


class Custom(NamedTuple):
    rule: str
    fields: tuple[Field, ...]


class Group(NamedTuple):
    present: tuple["Element", ...]
    absent: tuple["Element", ...]
    anchor: "Element"


Element = Literal | Variable | TypesOf | Signature | AttrDict | Custom | Group


class Spacing:
    """Where spaces go between the elements of a format, which are given in order."""

    def __init__(self) -> None:
        self.wants_space = True
        self.after_punctuation = False

    def literal(self, text: str) -> str:
        if not text.strip():
            self.wants_space, self.after_punctuation = False, not text
            return text
        clingy = ">)}]," if self.after_punctuation else "<>(){}[],"
        space = self.wants_space and (len(text) > 1 or text not in clingy)
        self.wants_space = len(text) > 1 or text not in "<({["
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")
        return " " * space + text

    def before_value(self) -> str:
        space = " " * (self.wants_space or not self.after_punctuation)
        self.wants_space, self.after_punctuation = True, False
        return space


_TOKEN = re.compile(r"`[^`]*`|custom<\w+>|\$?[\w-]+|\S")


def parse_format(syntax: str, definition: OpDefinition) -> tuple[Element, ...]:
    return _FormatReader(syntax, definition).sequence()[0]


class _FormatReader:
    def __init__(self, syntax: str, definition: OpDefinition) -> None:
        self.syntax, self.definition = syntax, definition
        self.tokens: list[str] = _TOKEN.findall(syntax)[::-1]
        """The next one is last."""

    def sequence(self) -> tuple[tuple[Element, ...], Element | None]:
        """The elements up to the end or a `)`, and the one that is marked `^`."""
        elements: list[Element] = []
        anchor = None
        while self.tokens and (token := self.tokens.pop()) != ")":
            if token == "^":
                anchor = elements[-1]
            else:
                elements.append(self.element(token))
        return tuple(elements), anchor

    def element(self, token: str) -> Element:
        if token.startswith("`"):
            return Literal(token[1:-1])
        if token.startswith("attr-dict"):
            return AttrDict(token.endswith("keyword"))
        if token.startswith("custom<"):
            return Custom(token[len("custom<") : -1], tuple(self.arguments()))
        if token in ("type", "functional-type"):
            groups = [group for group in self.arguments() if isinstance(group, ValueField)]
            return TypesOf(*groups) if token == "type" else Signature(*groups)
        return self.group() if token == "(" else Variable(self.field(token))

    def group(self) -> Group:
        """The rest of `(present)?` or of `(present) : (absent)?`."""
        (present, anchor), absent = self.sequence(), tuple[Element, ...]()
        if self.tokens.pop() == ":":
            self.tokens.pop()
            absent, _ = self.sequence()
            self.tokens.pop()
        assert anchor is not None, f"a group in {self.syntax!r} has no anchor"
        return Group(present, absent, anchor)

    def arguments(self) -> list[Field]:
        """The fields of `($a, $b)`, if that follows. Any other `(` opens a group."""
        tokens, fields = self.tokens, []
        if tokens[-1:] == ["("] and (tokens[-2] == ")" or tokens[-3] in ",)"):
            while tokens.pop() != ")":
                if tokens[-1] != ")":
                    fields.append(self.field(tokens.pop()))
        return fields

    def field(self, token: str) -> Field:
        if token in ("operands", "results"):
            (only,) = self.definition.operands if token == "operands" else self.definition.results
            return only
        return self.definition.fields[token.removeprefix("$")]


def leaves(elements: tuple[Element, ...]) -> Iterator[Element]:
    for element in elements:
        if isinstance(element, Group):
            yield from leaves(element.present + element.absent)
        else:
            yield element


def fields_in(element: Element) -> tuple[Field, ...]:
    if isinstance(element, Custom):
        return element.fields
    return (element.field,) if isinstance(element, Variable | TypesOf) else ()


def shown_attrs(elements: tuple[Element, ...]) -> frozenset[str]:
    """The keys of the attributes that have a place of their own in the format."""
    fields = (field for leaf in leaves(elements) for field in fields_in(leaf))
    return frozenset(field.key for field in fields if isinstance(field, AttrField))
