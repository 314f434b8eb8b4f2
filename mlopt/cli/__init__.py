"""The `mlopt` command."""

import atexit
import os
import sys
from contextlib import suppress

from mlopt.limits import lift_limits


def main() -> None:
    """Set the process up for one short run, and make it."""
    lift_limits()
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
