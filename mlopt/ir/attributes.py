"""Builtin attributes, apart from elements, layouts, affine structures and locations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from mlopt.ir.interning import Attribute, Show, Type
from mlopt.ir.resources import Resource
from mlopt.ir.strings import keyword_or_quoted, quote, spell_symbol
from mlopt.ir.types import F64, I1, I64, INDEX, NONE, FloatType, IndexType, IntegerType


def to_signed(value: int, width: int) -> int:
    """`value` wrapped into the signed range of `width` bits."""
    value &= (1 << width) - 1
    return value - (1 << width) if width and value >> (width - 1) else value


def wrap_integer(value: int, type: IntegerType | IndexType) -> int:
    """`value` as `type` prints it: unsigned for `ui` types and i1, otherwise signed."""
    if type is I1 or (isinstance(type, IntegerType) and type.signedness == "u"):
        return value & ((1 << type.width) - 1)
    return to_signed(value, type.width)


def spell_scalar(bits: int, type: Type) -> str:
    """The literal for an integer or float with these bits."""
    if isinstance(type, FloatType):
        return type.format.spell(bits)
    assert isinstance(type, IntegerType | IndexType)
    if type is I1:
        return "true" if bits else "false"
    return str(wrap_integer(bits, type))


class UnitAttr(Attribute):
    def render(self, show: Show) -> str:
        return "unit"


class IntegerAttr(Attribute):
    """An integer, wrapped to its type's width. Booleans are integers of type i1, with value 0 or 1."""

    value: int
    type: IntegerType | IndexType = I64

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        return wrap_integer(*fields), fields[1]

    @property
    def signed(self) -> int:
        return to_signed(self.value, self.type.width)

    @property
    def bits(self) -> int:
        """The value read as unsigned."""
        return self.value & ((1 << self.type.width) - 1)

    def render(self, show: Show) -> str:
        return spell_scalar(self.value, I1) if self.type is I1 else f"{self.value} : {show(self.type)}"

    def render_bare(self, show: Show) -> str:
        return str(self.value) if self.type is I64 else show(self)


class FloatAttr(Attribute):
    """A float, held as bits so that NaNs and the two zeros stay apart."""

    bits: int
    type: FloatType

    @staticmethod
    def of(value: float, type: FloatType) -> FloatAttr:
        """`value` rounded to `type`."""
        return FloatAttr(type.format.encode(value), type)

    @cached_property
    def value(self) -> float:
        return self.type.format.decode(self.bits)

    def render(self, show: Show) -> str:
        return f"{self.type.format.spell(self.bits)} : {show(self.type)}"

    def render_bare(self, show: Show) -> str:
        text = self.type.format.spell(self.bits)
        return text if self.type is F64 and not text.startswith("0x") else show(self)


class StringAttr(Attribute):
    value: str
    type: Type = NONE

    def render(self, show: Show) -> str:
        return quote(self.value) if self.type is NONE else f"{quote(self.value)} : {show(self.type)}"


class TypeAttr(Attribute):
    value: Type

    def render(self, show: Show) -> str:
        return show(self.value)


class SymbolRefAttr(Attribute):
    """`@root::@nested::...`."""

    root: str
    nested: tuple[str, ...] = ()

    def render(self, show: Show) -> str:
        return "::".join(map(spell_symbol, (self.root, *self.nested)))


class ArrayAttr(Attribute):
    elements: tuple[Attribute, ...]

    def render(self, show: Show) -> str:
        return f"[{', '.join(element.render_bare(show) for element in self.elements)}]"


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. For a float element type, `values` holds bits."""

    element: Type
    values: tuple[int, ...]

    def render(self, show: Show) -> str:
        values = ", ".join(spell_scalar(value, self.element) for value in self.values)
        return f"array<{show(self.element)}: {values}>" if values else f"array<{show(self.element)}>"


class DictionaryAttr(Attribute):
    """Named attributes, sorted by name."""

    entries: tuple[tuple[str, Attribute], ...] = ()

    @staticmethod
    def of(entries: Mapping[str, Attribute]) -> DictionaryAttr:
        return DictionaryAttr(tuple(sorted(entries.items())))

    def get(self, name: str) -> Attribute | None:
        return next((value for key, value in self.entries if key == name), None)

    def render(self, show: Show) -> str:
        return render_entries(self.entries, show)


class EnumAttr(Attribute):
    """A dialect's enumeration: `#vector.kind<add>`. Flags are joined in their canonical spelling."""

    mnemonic: str
    value: str

    def render(self, show: Show) -> str:
        return f"#{self.mnemonic}<{self.value}>"


class DistinctAttr(Attribute):
    """An attribute that equals no other, whatever it refers to. The printer numbers them afresh."""

    number: int
    referenced: Attribute

    def render_numbered(self, show: Show, number: int) -> str:
        return f"distinct[{number}]<{'' if self.referenced is UNIT else show(self.referenced)}>"

    def render(self, show: Show) -> str:
        return self.render_numbered(show, self.number)


class DialectAttr(Attribute):
    """Another dialect's attribute, which may stand for anything: a memory space, a layout, a mapping."""


class OpaqueAttr(DialectAttr):
    """A dialect's attribute, kept as the text after its `#`, with the resources that this text names."""

    text: str
    type: Type = NONE
    resources: tuple[Resource, ...] = ()

    def render(self, show: Show) -> str:
        return f"#{self.text}" if self.type is NONE else f"#{self.text} : {show(self.type)}"


def render_entries(entries: Iterable[tuple[str, Attribute]], show: Show) -> str:
    """`{a = 1, b}`, in the order given."""
    parts = (keyword_or_quoted(key) + ("" if value is UNIT else f" = {show(value)}") for key, value in entries)
    return f"{{{', '.join(parts)}}}"


def bool_attr(value: bool) -> IntegerAttr:
    return IntegerAttr(int(value), I1)


def index_attr(value: int) -> IntegerAttr:
    return IntegerAttr(value, INDEX)


UNIT = UnitAttr()
