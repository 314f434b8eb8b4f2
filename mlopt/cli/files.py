"""Input and output. Bytes that are not UTF-8 pass through as surrogate escapes, whatever the locale."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast

import click

from mlopt.cli.saving import Writer, replace_files
from mlopt.diagnostics import DiagnosticError, Source
from mlopt.diagnostics.decoding import decode_source
from mlopt.diagnostics.loading import load_source
from mlopt.progress import Traffic, activity
from mlopt.syntax.pieces import Piece, encoded


def read_source(path: str) -> Source:
    """Any file of text."""
    with _opened(path) as (file, name):
        return decode_source(file.read(), name)


def read_input(path: str) -> Source:
    """A file of MLIR. Its blobs stay in it, unless the run itself may write there, as after `>> FILE`."""
    with _opened(path) as (file, name):
        return load_source(file, name, may_borrow=_is_only_read(file))


def _is_only_read(file: BinaryIO) -> bool:
    with suppress(OSError):
        return not any(os.path.sameopenfile(file.fileno(), output) for output in (1, 2))
    return False


@contextmanager
def _opened(path: str) -> Iterator[tuple[BinaryIO, str]]:
    name = "<stdin>" if path == "-" else path
    if path == "-" and sys.stdin is None:
        raise DiagnosticError(f"cannot open input file '{name}': standard input is closed")
    try:
        with click.open_file(path, "rb") as file:
            yield cast(BinaryIO, file), name
    except OSError as error:
        raise DiagnosticError(f"cannot open input file '{name}': {error.strerror}") from None


def split_source(source: Source, marker: str) -> Iterator[Source]:
    """The chunks between markers. A longer line of dashes is an ordinary comment."""
    start, line = 0, 1
    for text in re.split(f"{re.escape(marker)}(?!-)", source.text):
        yield source.chunk(start, start + len(text), line)
        start, line = start + len(text) + len(marker), line + text.count("\n")


def text_writer(pieces: Iterable[Piece]) -> Writer:
    def write(file: BinaryIO) -> None:
        with activity(traffic := Traffic("written")):
            for block in encoded(pieces):
                file.write(block)
                traffic.bytes += len(block)

    return write


def write_stdout(*pieces: Piece) -> None:
    replace_files({"-": text_writer(pieces)})


def write_stderr(text: str) -> None:
    with suppress(OSError):
        click.echo(text.encode(errors="surrogateescape"), err=True, nl=False)
