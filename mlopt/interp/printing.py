"""Numbers, vectors and memrefs as text, in the formats of MLIR's runner library."""

from typing import Any

import numpy as np

from mlopt.interp.memory import Buffer
from mlopt.interp.numbers import Array


def spell_number(number: Any) -> str:
    if isinstance(number, int | np.integer | np.bool_):
        return str(int(number))
    if isinstance(number, np.complexfloating):
        return f"({spell_number(number.real)},{spell_number(number.imag)})"
    number = float(number)
    return "-nan" if np.isnan(number) and np.signbit(number) else f"{number:g}"


def spell_vector(array: Array) -> str:
    """`( ( 1, 2 ), ( 3, 4 ) )`"""
    parts = map(spell_vector, array) if array.ndim > 1 else map(spell_number, array.ravel())
    return f"( {', '.join(parts)} )"


def spell_descriptor(buffer: Buffer) -> str:
    return (
        f"base@ = {buffer.address:#x} rank = {len(buffer.shape)} offset = {buffer.offset} "
        f"sizes = {list(buffer.shape)} strides = {list(buffer.strides)}"
    )


def spell_elements(array: Array, rank: int) -> str:
    """The contents of a memref of this rank. Further dimensions are those of its vectors."""
    return _nested(array, rank, 0) if rank else f"[{_element(array)}]"


def _nested(array: Array, rank: int, depth: int) -> str:
    if depth == rank:
        return _element(array)
    line_break = "\n" if depth + 1 < rank else ""
    return "[" + f", {line_break}{' ' * (depth + 1)}".join(_nested(row, rank, depth + 1) for row in array) + "]"


def _element(element: Any) -> str:
    if not np.ndim(element):
        return spell_number(np.asarray(element)[()])
    parts, inner = [_element(row) for row in element], element.ndim - 1
    gap = ", \n" if inner > 1 else ", "
    middle = "".join(f"{' ' * 2 * inner}{part}{gap}" for part in parts[1:-1])
    return f"({parts[0]}{gap}{middle}{' ' * inner}{parts[-1]})" if parts[1:] else f"({parts[0]})"


def spell_result(array: Array) -> str:
    """A function's result: `7`, or `[[1, 2], [3, 4]]`."""
    return f"[{', '.join(spell_result(np.asarray(row)) for row in array)}]" if array.ndim else spell_number(array[()])
