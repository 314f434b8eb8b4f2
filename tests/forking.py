"""Has lit start `mlopt` and `filecheck` as forks of its own process, which spares each command Python's start-up.

A fork gets the same arguments, streams, folder and environment as the installed command, and enters by the same
function. Only what is imported here is loaded beforehand, so a run must still find its own dialects and passes.
"""

import atexit
import gc
import os
import signal
import subprocess
import sys
import traceback
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Threads do not survive a fork.

import filecheck.main
import lit.TestRunner
import ml_dtypes  # noqa: F401

import mlopt.cli.command

COMMANDS = {"mlopt": mlopt.cli.main, "filecheck": filecheck.main.main}


def fork_commands():
    lit.TestRunner.subprocess = _Subprocess()


class _Subprocess:
    """The `subprocess` module as lit sees it. Popen forks and connects the streams, but never gets to `exec`."""

    def __getattr__(self, name):
        return getattr(subprocess, name)

    def Popen(self, arguments, *, env, **options):
        start = partial(become, arguments, env) if arguments[0] in COMMANDS else None
        return subprocess.Popen(arguments, env=env, preexec_fn=start, **options)


def become(arguments, environment):
    """Run one of the `COMMANDS` in this fork, and exit."""
    status = 1
    try:
        _reset_process(arguments, environment)
        try:
            sys.exit(COMMANDS[arguments[0]]())
        except SystemExit as request:
            status = request.code or 0
        atexit._run_exitfuncs()
    except BaseException:
        traceback.print_exc()
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status)


def _reset_process(arguments, environment):
    gc.disable()  # Collecting would copy every page of the parent.
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # Popen waits for one of these to close.
    atexit._clear()
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = list(arguments)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
