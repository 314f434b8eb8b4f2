"""Attributes that hold the elements of a tensor or vector."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from mlopt.blobs import BLOCK_BYTES, MIN_BYTES, Blob
from mlopt.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, spell_scalar
from mlopt.ir.interning import Attribute, Show, Type
from mlopt.ir.resources import Resource
from mlopt.ir.shaped import RankedType
from mlopt.ir.strings import keyword_or_quoted, quote
from mlopt.ir.types import I1, ComplexType, FloatType, IndexType, IntegerType, bit_width

MAX_LISTED_ELEMENTS = 100
"""More elements than this print as one hexadecimal string."""


def transposed_data(data: bytes, type: RankedType, order: Sequence[int]) -> bytes:
    """The elements of `type`, whose dimension `i` is dimension `order[i]` of `data`."""
    import numpy

    shape = [type.shape[order.index(dim)] for dim in range(type.rank)]
    return numpy.frombuffer(data, f"V{storage_bytes(type.element)}").reshape(shape).transpose(order).tobytes()


def scalar_type(element: Type) -> Type:
    """The type of each stored number: a complex element is stored as two."""
    return element.element if isinstance(element, ComplexType) else element


def storage_bytes(element: Type) -> int:
    """The bytes that one element takes in dense data."""
    parts = 2 if isinstance(element, ComplexType) else 1
    return parts * max((bit_width(scalar_type(element)) + 7) // 8, 1)


def is_packed(element: Type) -> bool:
    """Whether a byte of a hexadecimal literal holds eight elements."""
    return isinstance(element, IntegerType) and element.width == 1


def is_number(element: Type) -> bool:
    """Whether dense data can hold such elements. Only its own dialect knows the size of any other."""
    return isinstance(scalar_type(element), IntegerType | IndexType | FloatType)


class ElementsAttr(Attribute):
    type: RankedType

    @property
    def is_splat(self) -> bool:
        return False

    def render_listing(self, show: Show, max_listed: int) -> str:
        """The text, in hexadecimal if there are more than `max_listed` elements and that is not -1."""
        raise NotImplementedError

    def render(self, show: Show) -> str:
        return self.render_listing(show, MAX_LISTED_ELEMENTS)


class _Bytes:
    """A field that may hold a `Blob`, and reads as bytes."""

    def __get__(self, attr: DenseElementsAttr, owner: object = None) -> bytes:
        stored: bytes | Blob = attr.__dict__["data"]
        return stored.data if isinstance(stored, Blob) else stored

    def __set__(self, attr: DenseElementsAttr, value: bytes | Blob) -> None:
        raise AttributeError("attributes are immutable")


class DenseElementsAttr(ElementsAttr):
    """Numbers in row-major order, each little-endian in whole bytes.

    A splat stores one element whatever its shape, and must never be expanded. Large data may still lie in the input
    file: `data` decodes and keeps all of it, while `read` and `at` keep nothing.
    """

    data: _Bytes = _Bytes()

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        type, data = fields
        size = storage_bytes(type.element)
        if isinstance(data, Blob):
            if data.size < MIN_BYTES:
                return cls.normalize(type, data.data)
            return type, data.read(0, size) if _repeats(data, size) else data
        if data.startswith(memoryview(data)[size:]):
            return type, data[:size]
        return type, data if len(data) < MIN_BYTES else Blob(data)

    @property
    def blob(self) -> Blob | None:
        """The data, if it is large and no splat."""
        stored = self.__dict__["data"]
        return stored if isinstance(stored, Blob) else None

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        """A range of `data`."""
        return blob.read(start, stop) if (blob := self.blob) else self.data[start:stop]

    def transposed(self, type: RankedType, order: Sequence[int]) -> DenseElementsAttr:
        """Dimension `i` of `type` is dimension `order[i]` of this one."""
        return DenseElementsAttr(type, self.data if self.is_splat else transposed_data(self.read(), type, order))

    @staticmethod
    def of_bits(type: RankedType, scalars: Iterable[int]) -> DenseElementsAttr:
        """From the bits of every number, or of one element for a splat."""
        scalar = scalar_type(type.element)
        size, mask = storage_bytes(scalar), (1 << bit_width(scalar)) - 1
        return DenseElementsAttr(type, b"".join((bits & mask).to_bytes(size, "little") for bits in scalars))

    @staticmethod
    def of(type: RankedType, elements: Iterable[Attribute]) -> DenseElementsAttr:
        """From integer or float attributes; a complex element is an array of two."""
        scalars: list[int] = []
        for element in elements:
            for part in element.elements if isinstance(element, ArrayAttr) else (element,):
                assert isinstance(part, IntegerAttr | FloatAttr), part
                scalars.append(part.bits)
        return DenseElementsAttr.of_bits(type, scalars)

    @staticmethod
    def splat(type: RankedType, element: Attribute) -> DenseElementsAttr:
        return DenseElementsAttr.of(type, [element])

    @property
    def is_splat(self) -> bool:
        return not self.blob and len(self.data) == storage_bytes(self.type.element)

    def at(self, index: int) -> Attribute:
        """The element at a row-major position."""
        size = storage_bytes(self.type.element)
        start = 0 if self.is_splat else index * size
        scalar = scalar_type(self.type.element)
        parts = [_scalar_attr(bits, scalar) for bits in _split(self.read(start, start + size), scalar)]
        return parts[0] if len(parts) == 1 else ArrayAttr(tuple(parts))

    def stored(self) -> list[Attribute]:
        """The stored elements: all of them, or one for a splat."""
        scalar = scalar_type(self.type.element)
        parts = [_scalar_attr(bits, scalar) for bits in self.bits()]
        return parts if scalar is self.type.element else list(map(ArrayAttr, zip(parts[::2], parts[1::2], strict=True)))

    def bits(self) -> list[int]:
        """The bits of each stored number."""
        return _split(self.data, scalar_type(self.type.element))

    def integers(self) -> list[int]:
        """Every element of an integer attribute. This expands a splat, so check the size first."""
        values = [attr.value for attr in self.stored() if isinstance(attr, IntegerAttr)]
        return values * self.type.num_elements if self.is_splat else values

    def literal(self, max_listed: int = MAX_LISTED_ELEMENTS) -> str:
        """What stands between the angle brackets."""
        if not self.is_splat and self.type.num_elements > max_listed >= 0:
            data = _pack_bits(self.data) if is_packed(self.type.element) else self.data
            return f'"0x{data.hex().upper()}"'
        scalar = scalar_type(self.type.element)
        spelt_as = I1 if bit_width(scalar) == 1 else scalar
        texts = [spell_scalar(bits, spelt_as) for bits in _split(self.data, scalar)]
        if scalar is not self.type.element:
            texts = [f"({re},{im})" for re, im in zip(texts[::2], texts[1::2], strict=True)]
        return texts[0] if self.is_splat else nest_literals(texts, self.type.shape)

    def render_listing(self, show: Show, max_listed: int) -> str:
        return f"dense<{self.literal(max_listed)}> : {show(self.type)}"


class DenseStringsAttr(ElementsAttr):
    """Strings in row-major order, for an element type that is not a number. A splat stores one."""

    strings: tuple[str, ...]

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        type, strings = fields
        return type, strings[:1] if len(set(strings)) == 1 else strings

    @property
    def is_splat(self) -> bool:
        return len(self.strings) == 1

    def literal(self, max_listed: int) -> str:
        texts = list(map(quote, self.strings))
        return texts[0] if self.is_splat else nest_literals(texts, self.type.shape)

    def render_listing(self, show: Show, max_listed: int) -> str:
        return f"dense<{self.literal(max_listed)}> : {show(self.type)}"


class SparseElementsAttr(ElementsAttr):
    """Zeros, except for `values` at `indices`, which has one row of coordinates for each."""

    indices: DenseElementsAttr
    values: DenseElementsAttr | DenseStringsAttr

    def render_listing(self, show: Show, max_listed: int) -> str:
        body = f"{self.indices.literal(-1)}, {self.values.literal(max_listed)}"
        return f"sparse<{body if self.indices.type.num_elements else ''}> : {show(self.type)}"


class DenseResourceAttr(ElementsAttr):
    resource: Resource

    def render(self, show: Show) -> str:
        return f"dense_resource<{keyword_or_quoted(self.resource.name)}> : {show(self.type)}"


def nest_literals(texts: Sequence[str], shape: Sequence[int]) -> str:
    """Row-major literals in one pair of brackets per dimension."""
    if not texts:
        return ""
    for size in reversed(shape):
        texts = [f"[{', '.join(texts[i : i + size])}]" for i in range(0, len(texts), size)]
    return texts[0]


def _repeats(blob: Blob, size: int) -> bool:
    """Whether all its elements are the first. The second mostly settles that."""
    first, count = blob.read(0, size), max(BLOCK_BYTES // size, 1)
    if not first.startswith(blob.read(size, 2 * size)):
        return False
    return all(map((first * count).startswith, blob.blocks(size * count)))


def _split(data: bytes, scalar: Type) -> list[int]:
    size = storage_bytes(scalar)
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


def _scalar_attr(bits: int, type: Type) -> Attribute:
    if isinstance(type, FloatType):
        return FloatAttr(bits, type)
    assert isinstance(type, IntegerType | IndexType)
    return IntegerAttr(bits, type)


def unpack_bits(data: bytes, count: int) -> bytes:
    """A byte for each of the first `count` bits."""
    digits = f"{int.from_bytes(data, 'little'):0{count}b}".encode()
    return digits[::-1][:count].translate(bytes.maketrans(b"01", b"\0\1"))


def _pack_bits(flags: bytes) -> bytes:
    digits = flags[::-1].translate(bytes.maketrans(b"\0\1", b"01"))
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")
