"""The `mlopt` command."""

import atexit
import gc
import os
import sys
from contextlib import suppress

_RECURSION_LIMIT = 20_000  # Room for regions, types and attributes that all nest as deep as they may.


def main() -> None:
    """Set the process up for one short run, and make it."""
    # IR is full of cycles and nearly all of it stays alive, so collecting would double the time for nothing.
    gc.disable()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    sys.set_int_max_str_digits(0)  # An integer type may be wider than Python likes to print.
    status: list[int] = []
    atexit.register(_leave, status)

    from mlopt.cli.command import run

    status.append(run(sys.argv[1:]))
    sys.exit(status[0])


def _leave(status: list[int]) -> None:
    """Runs after the exit handlers that the run registers, and spares Python the freeing of every object."""
    if status:
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError, AttributeError):
                stream.flush()
        os._exit(status[0])
