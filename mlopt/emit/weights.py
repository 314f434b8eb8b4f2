"""Globals as C arrays.

Small ones list their numbers. Larger ones list bits, which are exact and quick to write; a union makes them numbers
again. The largest are strings, since a compiler spends microseconds and over 100 bytes on each item of a list.
All are spelled piece by piece, so no second copy of a weight is ever held.
"""

from collections.abc import Iterator
from functools import partial
from textwrap import fill

import numpy as np
from numpy.typing import NDArray

from mlopt.dialects.memref.ops import GlobalOp
from mlopt.emit.buffers import Buffer
from mlopt.emit.library import Definition, Library, Section
from mlopt.emit.names import comment, identifier
from mlopt.emit.numbers import Number
from mlopt.ir import UNIT, Attribute, DenseElementsAttr, DenseResourceAttr
from mlopt.ir.elements import scalar_type, storage_bytes

MAX_BYTES = 2**31 - 1
"""The largest array that linkers take without special options."""
_MAX_LISTED = 256
_PIECE = 1 << 16
"""How many numbers are spelled at once."""
_MAX_BYTES_IN_WORDS = 1 << 18
_ROW_BYTES, _STRING_BYTES = 32, 256
_ESCAPES = np.array([b"\\%03o" % byte for byte in range(256)])
_FOR_STRINGS = """\
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The largest weights are stored little-endian."
#endif
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif"""


def define_global(op: GlobalOp, number: Number, library: Library) -> Buffer:
    count, attr = op.type.num_elements, op.initial_value
    _check(op, number)
    name = library.names.claim(f"{'weight' if op.constant else 'state'}_{identifier(op.sym_name) or 'data'}")
    head = f"{comment(f'@{op.sym_name} : {op.type}')}\nstatic {'const ' * op.constant}"
    aligned = f" ALIGNED({op.alignment})" if op.alignment else ""
    array, pointer = f"{number.name} {name}[{max(count, 1)}]{aligned}", name
    words = partial(_words, attr, count * (1 + number.is_complex), number.part)
    if not count or attr is UNIT or (isinstance(attr, DenseElementsAttr) and attr.is_splat and not any(attr.data)):
        definition = Definition(Section.DATA, [number.name], f"{head}{array} = {{{number.zero}}};")
    elif count <= _MAX_LISTED and (listed := _listed(next(words()).tolist(), number)):
        definition = Definition(Section.DATA, [number.name], f"{head}{array} = {{\n{listed}\n}};")
    else:
        is_text = count * number.size > _MAX_BYTES_IN_WORDS
        as_words = f"uint{8 * number.part.size}_t bits[{count * (1 + number.is_complex)}]"
        raw = f"unsigned char bytes[{count * number.size} + 1]" if is_text else as_words
        opening = f"{head}union {{ {raw}; {number.name} values[{count}]; }} {name}{aligned} = {{{{\n"

        def text() -> Iterator[bytes]:
            yield opening.encode()
            yield from map(_octal if is_text else _hexadecimal, words())
            yield b"}};"

        library.definitions["#strings"] = Definition(Section.TYPES, [], _FOR_STRINGS)
        definition, pointer = Definition(Section.DATA, [number.name, *["#strings"] * is_text], text), f"{name}.values"
    library.definitions[name] = definition
    return Buffer.dense(pointer, number, op.type.shape, op.constant)


def _check(op: GlobalOp, number: Number) -> None:
    attr, count = op.initial_value, op.type.num_elements
    if count * number.size > MAX_BYTES:
        raise op.error(f"cannot be written as C: it has {count * number.size} bytes, over the limit of {MAX_BYTES}")
    if op.type.layout:
        raise op.error("cannot be written as C: it has a layout")
    if isinstance(attr, DenseResourceAttr):
        if (found := attr.resource.size) is None:
            error = op.error(f"cannot be written as C: the weight '{attr.resource.name}' has no data")
            raise error.hint("export the model with its weights, and do not elide them")
        needed = count * storage_bytes(op.type.element)
        if found != needed:
            raise op.error(f"cannot be written as C: the weight '{attr.resource.name}' has {found} of {needed} bytes")
    elif attr is not UNIT and not isinstance(attr, DenseElementsAttr):
        raise op.error(f"cannot be written as C: @{op.sym_name} has no {'data' if attr is None else 'dense data'}")


def _words(attr: Attribute | None, count: int, number: Number) -> Iterator[NDArray[np.unsignedinteger]]:
    """The bits of `count` real numbers, in pieces."""
    assert isinstance(attr, DenseElementsAttr | DenseResourceAttr)
    size = storage_bytes(scalar_type(attr.type.element))
    for start in range(0, count, _PIECE):
        first, last = start * size, min(start + _PIECE, count) * size
        if isinstance(attr, DenseResourceAttr):
            data = attr.resource.read(first, last)
        else:
            data = attr.data * ((last - first) // len(attr.data)) if attr.is_splat else attr.read(first, last)
        rows = np.frombuffer(data, np.uint8).reshape(-1, size)[:, : number.size]
        padded = np.pad(rows, ((0, 0), (0, number.size - size))) if size < number.size else np.ascontiguousarray(rows)
        words = padded.view(f"<u{number.size}").ravel()
        sign = 1 << number.width - 1 if number.has_spare_bits and number.c_type.startswith("int") else 0
        yield (words ^ sign) - sign if sign else words


def _listed(words: list[int], number: Number) -> str | None:
    """None if a number has no literal."""
    texts = [text for bits in words if (text := number.part.literal(bits))]
    if len(texts) < len(words):
        return None
    if number.is_complex:
        texts = [f"{{{re},{im}}}" for re, im in zip(texts[::2], texts[1::2], strict=True)]
    return fill(", ".join(texts), 120, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)


def _hexadecimal(words: NDArray[np.unsignedinteger]) -> bytes:
    digits = np.frombuffer(words.byteswap().tobytes().hex().encode(), np.uint8).reshape(len(words), -1)
    cells = np.empty((len(words), digits.shape[1] + 3), np.uint8)
    cells[:, :2], cells[:, 2:-1], cells[:, -1] = list(b"0x"), digits, ord(",")
    text, row = cells.tobytes(), _ROW_BYTES // words.itemsize * cells.shape[1]
    return b"".join([text[start : start + row] + b"\n" for start in range(0, len(text), row)])


def _octal(words: NDArray[np.unsignedinteger]) -> bytes:
    text = _ESCAPES[words.view(np.uint8)].tobytes()
    row = _STRING_BYTES * _ESCAPES.itemsize
    return b"".join([b'"%b"\n' % text[start : start + row] for start in range(0, len(text), row)])
