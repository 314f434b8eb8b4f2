"""Input and output. Bytes that are not UTF-8 pass through as surrogate escapes, whatever the locale."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

import click

from mlopt.cli.saving import Writer, replace_files
from mlopt.diagnostics import DiagnosticError, Source
from mlopt.diagnostics.decoding import decode_source

_BLOCK_SIZE = 1 << 20


def read_source(path: str) -> Source:
    name = "<stdin>" if path == "-" else path
    if path == "-" and sys.stdin is None:
        raise DiagnosticError(f"cannot open input file '{name}': standard input is closed")
    try:
        with click.open_file(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise DiagnosticError(f"cannot open input file '{name}': {error.strerror}") from None
    return decode_source(data, name)


def split_source(source: Source, marker: str) -> Iterator[Source]:
    """The chunks between markers. A longer line of dashes is an ordinary comment."""
    line = 1
    for text in re.split(f"{re.escape(marker)}(?!-)", source.text):
        yield Source(text, source.name, line)
        line += text.count("\n")


def text_writer(texts: Iterable[str]) -> Writer:
    def write(file: BinaryIO) -> None:
        for text in texts:
            for start in range(0, len(text), _BLOCK_SIZE):
                file.write(text[start : start + _BLOCK_SIZE].encode(errors="surrogateescape"))

    return write


def write_stdout(*texts: str) -> None:
    replace_files({"-": text_writer(texts)})


def write_stderr(text: str) -> None:
    with suppress(OSError):
        click.echo(text.encode(errors="surrogateescape"), err=True, nl=False)
