"""Input and output. Bytes that are not UTF-8 pass through as surrogate escapes, whatever the locale."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

import click

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.diagnostics.decoding import decode_source

_BLOCK_SIZE = 1 << 20


def read_source(path: str) -> Source:
    name = "<stdin>" if path == "-" else path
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


def write_output(path: str, texts: list[str]) -> None:
    try:
        with click.open_file(path, "wb") as file:
            for text in texts:
                for start in range(0, len(text), _BLOCK_SIZE):
                    file.write(text[start : start + _BLOCK_SIZE].encode(errors="surrogateescape"))
            file.flush()
    except OSError as error:
        # Python flushes standard output once more at exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise DiagnosticError(f"cannot write output file '{path}': {error.strerror}") from None


def write_stderr(text: str) -> None:
    with suppress(BrokenPipeError):
        click.echo(text.encode(errors="surrogateescape"), err=True, nl=False)
