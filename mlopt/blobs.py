"""Long runs of bytes, such as weights, that may still lie in a file. They are handled a block at a time."""

from binascii import crc32, hexlify, unhexlify
from collections.abc import Callable, Iterator
from functools import cached_property
from io import BytesIO
from typing import Any, Self

MIN_BYTES = 1024
"""Less than this is quicker to handle whole."""

BLOCK_BYTES = 1 << 17
"""A block and its digits fit in the processor's cache."""

Read = Callable[[int, int], bytes]
"""Gives the bytes from one offset up to another, or up to the end."""


class Blob:
    """Immutable bytes. Blobs with the same bytes are equal, wherever each keeps them."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.size = len(data)

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        return self.data[start:stop]

    def blocks(self, length: int = BLOCK_BYTES) -> Iterator[bytes]:
        return (self.read(start, start + length) for start in range(0, self.size, length))

    def digits(self) -> Iterator[bytes]:
        """The bytes in upper-case hexadecimal, in blocks."""
        return (hexlify(block).upper() for block in self.blocks())

    def __str__(self) -> str:
        return "".join(block.decode() for block in self.digits())

    @cached_property
    def checksum(self) -> int:
        return crc32(self.data)

    def __hash__(self) -> int:
        return self.checksum

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Blob) or (self.size, self.checksum) != (other.size, other.checksum):
            return False
        return all(map(bytes.__eq__, self.blocks(), other.blocks()))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Blob, (self.data,)


class HexBlob(Blob):
    """Bytes that a file spells in hexadecimal, from `offset` to `end`. Only `data` keeps what it decodes."""

    def __init__(self, file: Read, offset: int, size: int, checksum: int, is_upper_case: bool) -> None:
        self._file = file
        self._is_upper_case = is_upper_case
        self.offset, self.end = offset, offset + 2 * size
        self.size = size
        self.checksum = checksum

    @cached_property
    def data(self) -> bytes:  # type: ignore[override]  # It is an attribute from its first use on.
        return self.read()

    def as_written(self, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """The file's own digits for a range of the bytes, in blocks."""
        first, last, _ = slice(start, stop).indices(self.size)
        for block in range(first, last, BLOCK_BYTES):
            yield self._file(self.offset + 2 * block, self.offset + 2 * min(block + BLOCK_BYTES, last))

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        decoded = BytesIO()  # Unlike `join`, this never holds the bytes twice.
        decoded.writelines(map(unhexlify, self.as_written(start, stop)))
        return decoded.getvalue()

    def digits(self) -> Iterator[bytes]:
        return self.as_written() if self._is_upper_case else map(bytes.upper, self.as_written())
