"""What stands at file scope. The file holds only what its public functions reach, each part after what it names."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from string import Template
from typing import NamedTuple

from mlopt.analysis.graphs import postorder
from mlopt.emit.helpers import HELPERS
from mlopt.emit.names import IDENTIFIER, Names
from mlopt.emit.numbers import Number, number_of
from mlopt.emit.operators import INTEGER
from mlopt.ir import F32, F64, I1, ComplexType, FloatAttr, FloatType

_NAMED = {number.name: number for number in map(number_of, (F32, F64, ComplexType(F64)))}


class Section(IntEnum):
    TYPES = 0
    DATA = 1
    HELPERS = 2
    PROTOTYPES = 3
    FUNCTIONS = 4


class Definition(NamedTuple):
    section: Section
    uses: Iterable[str]
    text: str | Callable[[], Iterator[bytes]]
    """Large data is spelled only as it is written."""


class Library:
    def __init__(self) -> None:
        self.names = Names()
        self.definitions: dict[str, Definition] = {}
        self._helpers: dict[tuple[str, Number], str] = {}
        for number in _NAMED.values():
            self.element(number)

    def define(self, name: str, section: Section, text: str) -> None:
        """For text that holds none of the user's."""
        self.definitions[name] = Definition(section, IDENTIFIER.findall(text), text)

    def element(self, number: Number) -> str:
        """The type of a number in memory."""
        if number.name not in self.definitions:
            pair = f"struct ALIASING {{ {number.part.c_type} re, im; }}"
            type = pair if number.is_complex else f"{number.c_type} ALIASING"
            self.define(number.name, Section.TYPES, f"typedef {type} {number.name};")
        return number.name

    def helper(self, name: str, number: Number, template: str | None = None) -> str:
        """The function `name` for one type. Its text is `template`, or else comes from the tables."""
        if (name, number) not in self._helpers:
            self.element(number)
            own = self._helpers[name, number] = self.names.claim(f"{name}_{number.name}")
            template = template or HELPERS.get(name) or integer_function(name, number)
            self.define(own, Section.HELPERS, "static inline " + self.expand(template, number, own=own))
        return self._helpers[name, number]

    def expand(self, template: str, number: Number, **given: str) -> str:
        """Fill in the `$names` that `operators` describes."""
        text, fields = Template(template), _fields(number) | given
        for name in text.get_identifiers():
            if name not in fields:
                stem, _, type = name.rpartition("_")
                if type == "complex":
                    fields[name] = self.helper(stem, number_of(ComplexType(number.type)))
                else:
                    fields[name] = self.helper(stem, _NAMED[type]) if type in _NAMED else self.helper(name, number)
        return text.substitute(fields)

    def reached_from(self, roots: Iterable[str]) -> list[Definition]:
        known = self.definitions
        names = postorder(roots, lambda name: [used for used in known[name].uses if used in known])
        return sorted((known[name] for name in names), key=lambda definition: definition.section)


def integer_function(name: str, number: Number, result: Number | None = None, position: int = 0) -> str:
    """A row of `INTEGER` as a helper."""
    rows = INTEGER[name]
    row = rows if isinstance(rows, str) else rows[position]
    result = result or (number_of(I1) if name[-2:] in ("eq", "ne", "lt", "le", "gt", "ge") else number)
    parameters = "$T a, $T b" if {"b", "sb", "ub"} & {*IDENTIFIER.findall(row)} else "$T a"
    value = row if result.width == 1 < number.width else result.wrap(row)
    return f"{result.c_type} $own({parameters}) {{ return {value}; }}"


def _fields(number: Number) -> dict[str, str]:
    fields = {"T": number.c_type, "P": number.part.c_type, "U": number.wide_unsigned, "W": str(number.width)}
    fields["f"] = "" if number.part.type is F64 else "f"
    if number.is_integer:
        for operand in "ab":
            fields |= {f"s{operand}": number.signed(operand), f"u{operand}": number.unsigned(operand)}
    elif isinstance(number.type, FloatType) and number.is_narrow_float:
        fields |= _format_fields(number.type)
    return fields


def least_normal(type: FloatType) -> str:
    return repr(2.0 ** (1 - type.format.bias)) + "f" * (type is not F64)


def _format_fields(type: FloatType) -> dict[str, str]:
    """What turns a narrow format's bits into a `float`'s, and back."""
    format = type.format
    infinity, nan = format.encode(float("inf")), format.encode(float("nan"))
    largest = next(bits for bits in reversed(range(format.sign_bit)) if format.is_finite(bits))
    is_nan = {"ieee": f"size > {infinity:#x}", "nan_all_ones": f"size == {nan:#x}", "finite": "0"}
    numbers = {"sign_bit": format.sign_bit, "largest": largest, "infinity": infinity, "nan": nan}
    return {name: f"{bits:#x}u" for name, bits in numbers.items()} | {
        "mantissa": str(format.mantissa_bits),
        "dropped": str(F32.format.mantissa_bits - format.mantissa_bits),
        "rebias": f"{F32.format.bias - format.bias << F32.format.mantissa_bits:#x}u",
        "least": f"{FloatAttr(1, type).value!r}f",
        "least_normal": least_normal(type),
        "is_nan": is_nan.get(format.special, f"a == {nan:#x}"),
        "signed_zero": str(int(format.special != "nan_negative_zero")),
    }
