"""One line on the terminal that says what a long run is doing.

The line shows only where nothing else stands. Whatever the process writes to the terminal erases it first.
"""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, RLock, Thread
from time import monotonic
from typing import TYPE_CHECKING, TextIO

from mlopt.cli.process import ERASE_LINE, is_ending
from mlopt.cli.rendering import printable
from mlopt.progress import current_activities

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

PATIENCE_SECONDS, REFRESH_SECONDS = 1.0, 0.2
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"
"""A line that wrapped could not be erased."""


@contextmanager
def progress_line() -> Iterator[None]:
    """Standard error must be a terminal."""
    line, done = _Line(), Event()
    sys.stderr = _shared(sys.stderr, line)
    if sys.stdout and sys.stdout.isatty():
        sys.stdout = _shared(sys.stdout, line)
    Thread(target=_refresh, args=(line, done), daemon=True).start()
    try:
        yield
    finally:
        with line.lock:
            done.set()
            line.show("")


class _Line:
    def __init__(self) -> None:
        self.lock = RLock()
        self.is_free = True
        """Whether the last output ended its line."""
        self._text = ""

    def show(self, text: str) -> None:
        if text != self._text:
            self._text = text
            with suppress(OSError):
                os.write(2, (ERASE_LINE + (text and f"{_NO_WRAP}{text}{_WRAP}")).encode(errors="replace"))


class _Terminal(io.FileIO):
    def __init__(self, descriptor: int, line: _Line) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._line = line

    def write(self, data: "ReadableBuffer", /) -> int:
        with self._line.lock:
            self._line.show("")
            if count := super().write(data):
                self._line.is_free = memoryview(data)[count - 1] == ord("\n")
            return count


def _shared(stream: TextIO, line: _Line) -> TextIO:
    buffer = io.BufferedWriter(_Terminal(stream.fileno(), line))
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)


def _refresh(line: _Line, done: Event) -> None:
    start = monotonic()
    done.wait(PATIENCE_SECONDS - REFRESH_SECONDS)
    while not done.wait(REFRESH_SECONDS):
        text = printable(": ".join(current_activities()))
        with line.lock:
            if line.is_free and not done.is_set() and not _is_in_background() and not is_ending():
                line.show(text and f"[{monotonic() - start:.0f} s] {text}")


def _is_in_background() -> bool:
    with suppress(OSError):  # The terminal may belong to no session.
        return os.tcgetpgrp(2) not in (os.getpgrp(), 0)
    return False
