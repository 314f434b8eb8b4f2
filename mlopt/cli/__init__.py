"""The `mlopt` command. Until `main` runs, Ctrl-C gives a traceback, so this module imports nothing that takes time."""

import atexit
import os
import sys


def main() -> None:
    """Set the process up for one short run, and make it."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 - it serves until the process ends
    try:
        from mlopt.cli.process import handle_signals

        handle_signals()
    except KeyboardInterrupt:
        print("mlopt: error: interrupted", file=sys.stderr)
        sys.exit(130)

    from mlopt.limits import lift_limits

    lift_limits()
    status: list[int] = []
    atexit.register(_leave, status)

    from mlopt.cli.command import run

    if os.name == "posix" and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        from mlopt.cli.progress_line import progress_line

        run = progress_line()(run)
    status.append(run(sys.argv[1:]))
    sys.exit(status[0])


def _leave(status: list[int]) -> None:
    """Runs after the exit handlers that the run registers, and spares Python the freeing of every object."""
    from contextlib import suppress

    if status:
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError, AttributeError):
                stream.flush()
        os._exit(status[0])
