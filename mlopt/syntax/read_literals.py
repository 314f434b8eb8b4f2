"""Turns number and elements literals into attributes, once their type is known."""

import re
from binascii import unhexlify
from typing import Any, NamedTuple

from mlopt.blobs import Blob
from mlopt.ir import (
    I64,
    INDEX,
    ComplexType,
    DenseElementsAttr,
    DenseStringsAttr,
    FloatType,
    IndexType,
    IntegerType,
    RankedTensorType,
    RankedType,
    ShapedType,
    SparseElementsAttr,
    Type,
    bit_width,
)
from mlopt.ir.elements import is_number, is_packed, scalar_type, storage_bytes, unpack_bits
from mlopt.syntax.lexer import QUOTE, Token, terminal
from mlopt.syntax.reader import Reader
from mlopt.syntax.terminals import Number

_LEADING_NUMBER = r" ?(-?)([0-9]{1,40}(?:\.[0-9]{0,40}(?:[eE][+-]?[0-9]{1,9})?)?),(?= ?[-0-9])"


class BlobLiteral(NamedTuple):
    """A long hexadecimal string, and the range of the source that it takes."""

    blob: Blob
    start: int
    stop: int


@terminal("ELEMENT_TEXT", (QUOTE,), "expected string")
def scan_element_text(reader: Reader, token: Token, context: Any) -> str | BlobLiteral:
    if blob := reader.rest_of_blob():
        return BlobLiteral(blob, token.end(), reader.pos - len('"'))
    return reader.rest_of_string()


@terminal("LIST_START", ("[",), "expected '['")
def scan_list_start(reader: Reader, token: Token, context: Any) -> list[Number]:
    """A list may hold millions of numbers, which would each take several steps of the parser."""
    numbers, match, text, position = [], re.compile(_LEADING_NUMBER).match, reader.text, reader.pos
    while found := match(text, position):
        numbers.append(Number(bool(found[1]), found[2], found.start(2)))
        position = found.end()
    reader.pos = position
    return numbers


def float_bits(reader: Reader, number: Number, type: FloatType) -> int:
    if number.is_float:
        return type.format.encode(-float(number.digits) if number.negative else float(number.digits))
    if not number.is_hex:
        error = reader.error("unexpected decimal integer literal for a floating point value", number.offset)
        raise error.note("add a trailing dot to make the literal a float", error.diagnostics[0].span)
    if number.negative:
        raise reader.error("hexadecimal float literal should not have a leading minus", number.offset)
    if number.magnitude.bit_length() > type.width:
        raise reader.error("hexadecimal float constant out of range for type", number.offset)
    return number.magnitude


def integer_value(number: Number, type: IntegerType | IndexType) -> int | None:
    """None if it is out of range. A signless type takes both the signed and the unsigned range."""
    magnitude = number.magnitude
    if number.negative:
        return -magnitude if magnitude and (magnitude - 1).bit_length() < type.width else None
    is_signed = type is INDEX or (isinstance(type, IntegerType) and type.signedness == "s")
    return magnitude if not magnitude or magnitude.bit_length() <= type.width - is_signed else None


def is_unsigned(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.signedness == "u"


def scalar_bits(reader: Reader, literal: Any, type: Type) -> int:
    """One number of an elements or array literal."""
    if isinstance(type, FloatType):
        if not isinstance(literal, Number):
            raise reader.fault("expected floating point literal")
        return float_bits(reader, literal, type)
    assert isinstance(type, IntegerType | IndexType)
    if isinstance(literal, bool):
        if type.width != 1:
            raise reader.fault("expected i1 type for 'true' or 'false' values")
        return literal
    if not isinstance(literal, Number):
        raise reader.fault("expected integer elements, but parsed a string or a complex number")
    if literal.negative and is_unsigned(type):
        raise reader.error("expected unsigned integer elements, but parsed negative value", literal.offset)
    if literal.is_float:
        raise reader.error("expected integer elements, but parsed floating-point", literal.offset)
    if (value := integer_value(literal, type)) is None:
        raise reader.error("integer constant out of range for type", literal.offset)
    return value


def elements_type(reader: Reader, written: Type | None) -> RankedType:
    if (type := written or reader.implied_type) is None:
        raise reader.error("expected ':'")
    if not isinstance(type, ShapedType):
        raise reader.error("elements literal must be a shaped type")
    if not isinstance(type, RankedType) or not type.has_static_shape:
        raise reader.error("elements literal type must have static shape")
    return type


def flatten(reader: Reader, literal: Any) -> tuple[tuple[int, ...], list[Any]]:
    """The shape of nested lists, and their leaves in order."""
    shape, level = [], [literal]
    while any(isinstance(item, list) for item in level):
        if not all(isinstance(item, list) and len(item) == len(level[0]) for item in level):
            raise reader.fault("tensor literal is invalid; ranks are not consistent between elements")
        shape.append(len(level[0]))
        level = [item for items in level for item in items]
    return tuple(shape), level


def dense_elements(reader: Reader, literal: Any, type: RankedType) -> DenseElementsAttr | DenseStringsAttr:
    """`literal` is None, a hexadecimal string, one element, or nested lists of elements."""
    if not is_number(type.element):
        return DenseStringsAttr(type, _strings(reader, _leaves(reader, literal, type)))
    if isinstance(literal, str | BlobLiteral):
        return _from_blob(reader, _from_hex(reader, literal) if isinstance(literal, str) else literal.blob, type)
    leaves, scalar = _leaves(reader, literal, type), scalar_type(type.element)
    if isinstance(type.element, ComplexType):
        leaves = _complex_parts(reader, leaves, type.element)
    return DenseElementsAttr.of_bits(type, [scalar_bits(reader, leaf, scalar) for leaf in leaves])


def _leaves(reader: Reader, literal: Any, type: RankedType) -> list[Any]:
    if literal is None and type.num_elements:
        raise reader.fault(f"parsed zero elements, but type ('{type}') expected at least 1")
    shape, leaves = ((), []) if literal is None else flatten(reader, literal)
    if shape and shape != type.shape:
        raise reader.fault(
            f"inferred shape of elements literal ({list(shape)}) does not match type ({list(type.shape)})"
        )
    return leaves


def _strings(reader: Reader, leaves: list[Any]) -> tuple[str, ...]:
    leaves = [reader.source.as_written(it.start, it.stop) if isinstance(it, BlobLiteral) else it for it in leaves]
    for leaf in leaves:
        if not isinstance(leaf, str):
            raise reader.fault(f"expected string token, got {leaf.digits if isinstance(leaf, Number) else leaf}")
    return tuple(leaves)


def _complex_parts(reader: Reader, leaves: list[Any], element: ComplexType) -> list[Any]:
    if (found := sum(1 + (leaf.__class__ is tuple) for leaf in leaves)) != 2 * len(leaves):
        raise reader.fault(f"parsed {found} elements, but type ('{element}') expected {2 * len(leaves)} elements")
    return [part for leaf in leaves for part in leaf]


def sparse_elements(reader: Reader, indices: Any, values: Any, type: RankedType) -> SparseElementsAttr:
    """Both literals are None if there are no entries. A lone number stands for one row, or for all values."""
    index_shape = (0, type.rank) if indices is None else flatten(reader, indices)[0] or (1, type.rank)
    value_shape = flatten(reader, values)[0] or index_shape[:1]
    rows = dense_elements(reader, indices, RankedTensorType(I64, index_shape))
    entries = dense_elements(reader, values, RankedTensorType(type.element, value_shape))
    assert isinstance(rows, DenseElementsAttr)
    if len(value_shape) != 1:
        raise reader.fault("expected 1-d tensor for sparse element values")
    if index_shape != (*value_shape, type.rank) and not (type.rank == 1 and index_shape == value_shape):
        raise reader.fault(
            f"expected shape ({list(type.shape)}); inferred shape of indices literal ({list(index_shape)}); "
            f"inferred shape of values literal ({list(value_shape)})"
        )
    coordinates = rows.integers()
    for number in range(index_shape[0]):
        index = coordinates[number * type.rank : (number + 1) * type.rank]
        if not all(0 <= position < size for position, size in zip(index, type.shape, strict=True)):
            raise reader.fault(
                f"sparse index #{number} is not contained within the value shape, with index={index}, and type='{type}'"
            )
    return SparseElementsAttr(type, rows, entries)


def _from_hex(reader: Reader, text: str) -> Blob:
    try:
        return Blob(unhexlify(text[2:] if text.startswith("0x") else "?"))
    except ValueError:
        raise reader.fault("expected string containing hex digits starting with `0x`") from None


def _from_blob(reader: Reader, blob: Blob, type: RankedType) -> DenseElementsAttr:
    count, size = type.num_elements, storage_bytes(type.element)
    if is_packed(type.element):
        if blob.size == 1 and blob.data in (b"\0", b"\xff"):
            return DenseElementsAttr.of_bits(type, blob.data)
        if blob.size == (count + 7) // 8:
            return DenseElementsAttr(type, unpack_bits(blob.read(), count))
    elif blob.size in (size, size * count):
        if size == 1 and (width := bit_width(type.element)) < 8:
            return DenseElementsAttr(type, blob.read().translate(bytes(byte % (1 << width) for byte in range(256))))
        return DenseElementsAttr(type, blob)
    raise reader.fault(f"elements hex data size is invalid for provided type: '{type}'")
