"""How a signal ends the command: with one line, and no scratch file left.

The handler exits instead of raising. An exception could strike inside an import or a finalizer, where Python would
turn it into another error or drop it.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_ENDINGS = {"SIGINT": "interrupted", "SIGTERM": "terminated", "SIGHUP": "hung up"}
_SIGNALS = {int(number): _ENDINGS[number.name] for number in signal.Signals if number.name in _ENDINGS}
ERASE_LINE = "\r\x1b[K"

scratch_files: set[str] = set()
"""The files to remove if a signal ends the run."""

_postponed: list[list[int]] = []


def handle_signals() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # As under `nohup`.
            signal.signal(number, _stop)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that arrives inside takes effect at the end."""
    _postponed.append([])
    try:
        yield
    finally:
        for number in _postponed.pop():
            _stop(number)


def is_ending() -> bool:
    """Whether the run is at its last steps: moving files into place, or answering a signal."""
    return bool(_postponed)


def _stop(number: int, frame: object = None) -> None:
    if _postponed:
        _postponed[-1].append(number)
        return
    _postponed.append([])  # A second signal adds no second line.
    for path in scratch_files:
        with suppress(OSError):
            os.unlink(path)
    with suppress(OSError):  # A line of progress may be showing.
        os.write(2, f"{ERASE_LINE * os.isatty(2)}mlopt: error: {_SIGNALS[number]}\n".encode())
    os._exit(128 + number)
