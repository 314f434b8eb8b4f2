"""From a file of MLIR to a `Source`, leaving its blobs where they are.

Each long string of hexadecimal digits is checked once, and a short stand-in takes the place of its digits in the text.
A string with anything wrong in it stays whole, so the parser reports it as it would a short one.

The file is read by offset rather than mapped. Mapped pages count as the process's memory, and touching them after
another program has shortened the file ends the process with no message.
"""

import os
import re
import stat
import weakref
from binascii import crc32, unhexlify
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from mlopt.blobs import BLOCK_BYTES, MIN_BYTES, HexBlob, Read
from mlopt.diagnostics.decoding import decode_source
from mlopt.diagnostics.diagnostic import DiagnosticError
from mlopt.diagnostics.source import Gap, Source
from mlopt.progress import Traffic, activity

MAX_HELD_BYTES = 1 << 24
"""A shorter input is read into memory."""

_CAN_READ_BY_OFFSET = hasattr(os, "pread")
_OPENING = b'"0x'
_WINDOW = 1 << 14
_SHOWN_DIGITS = 32


def load_source(file: BinaryIO, name: str, may_borrow: bool = False) -> Source:
    """With `may_borrow`, the blobs of a large regular file are read from it later, which fails if it has changed."""
    read, size = _contents(file, name, may_borrow)
    blobs: list[HexBlob] = []
    with activity(lambda: f"reading {name}: {blobs[-1].end / size if blobs else 0:.0%}"):
        blobs.extend(_find_blobs(read, size))
        return _source_around(blobs, read, size, name)


def _contents(file: BinaryIO, name: str, may_borrow: bool) -> tuple[Read, int]:
    if may_borrow and _CAN_READ_BY_OFFSET and _is_large_file(file):
        opened = _OpenFile(file, name)
    else:
        data = file.read(MAX_HELD_BYTES if _CAN_READ_BY_OFFSET else -1)
        if len(data) < MAX_HELD_BYTES or not _CAN_READ_BY_OFFSET:
            return lambda start, stop: data[start:stop], len(data)
        opened = _private_copy(data, file, name)
    return opened.read, opened.size


def _is_large_file(file: BinaryIO) -> bool:
    status = os.fstat(file.fileno())
    return stat.S_ISREG(status.st_mode) and status.st_size >= MAX_HELD_BYTES and file.tell() == 0


def _private_copy(head: bytes, rest: BinaryIO, name: str) -> "_OpenFile":
    from tempfile import TemporaryFile

    try:
        with TemporaryFile() as copy, activity(traffic := Traffic("read")):
            for block in chain([head], iter(lambda: rest.read(BLOCK_BYTES), b"")):
                traffic.bytes += copy.write(block)
            copy.flush()
            return _OpenFile(copy, name)
    except OSError as error:
        failure = DiagnosticError(f"cannot copy '{name}' to a temporary file: {error.strerror}")
        raise failure.hint("set TMPDIR to a folder with room for it") from None


class _OpenFile:
    """Stays open for as long as a blob needs it, so the file may be renamed, replaced or removed."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._name = name
        self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        self.size, self._modified = self._version()

    def _version(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def read(self, start: int, stop: int) -> bytes:
        try:
            data = os.pread(self._descriptor, stop - start, start)
            if self._version() == (self.size, self._modified):
                return data
        except OSError as error:
            raise DiagnosticError(f"cannot read input file '{self._name}': {error.strerror}") from None
        raise DiagnosticError(f"input file '{self._name}' changed while mlopt was reading it")


def _find_blobs(read: Read, size: int) -> Iterator[HexBlob]:
    long_string = re.compile(_OPENING + rb'(?=[^"]{%d})' % (2 * MIN_BYTES))
    position = 0
    while position < size:
        match = long_string.search(read(position, position + _WINDOW + len(_OPENING) + 2 * MIN_BYTES))
        position += match.end() if match else _WINDOW
        if match and (blob := _blob_at(read, position)):
            yield blob
            position = blob.end + len('"')


def _blob_at(read: Read, start: int) -> HexBlob | None:
    """None unless nothing but pairs of digits comes before the next quote."""
    size, checksum, is_upper_case, length = 0, 0, True, _WINDOW
    while block := read(start + 2 * size, start + 2 * size + length):
        digits, quote, _ = block.partition(b'"')
        try:
            checksum = crc32(unhexlify(digits), checksum)
        except ValueError:
            break
        size += len(digits) // 2
        is_upper_case = is_upper_case and not any(letter in digits for letter in b"abcdef")
        if quote:
            return HexBlob(read, start, size, checksum, is_upper_case)
        length = min(2 * length, 2 * BLOCK_BYTES)
    return None


def _source_around(blobs: list[HexBlob], read: Read, size: int, name: str) -> Source:
    ranges = zip([0, *(blob.end for blob in blobs)], [*(blob.offset for blob in blobs), size], strict=True)
    stretches = (_read_whole(read, start, stop) for start, stop in ranges)
    texts, gaps = [decode_source(next(stretches), name).text], list[Gap]()
    length = len(texts[0])
    for number, (blob, after) in enumerate(zip(blobs, stretches, strict=True), 1):
        # No two stand-ins are alike, since the parser takes equal text for equal attributes.
        stand_in = f"{read(blob.offset, blob.offset + _SHOWN_DIGITS).decode()}... blob {number}"
        gaps.append(Gap(length, length + len(stand_in), 2 * blob.size, blob))
        texts += stand_in, after.decode(errors="surrogateescape")
        length += len(stand_in) + len(texts[-1])
    return Source("".join(texts), name, gaps=gaps)


def _read_whole(read: Read, start: int, stop: int) -> bytes:
    """The system cuts a single read short at 2 GiB."""
    return b"".join([read(first, min(first + (1 << 30), stop)) for first in range(start, stop, 1 << 30)])
