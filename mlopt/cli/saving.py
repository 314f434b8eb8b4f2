"""Replacing files whole.

At every moment each file holds either its old contents or all of its new ones. The new contents go to a draft beside
the file, and no draft takes its file's place before all are complete.
"""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from mlopt.cli.process import scratch_files, uninterrupted
from mlopt.diagnostics import DiagnosticError
from mlopt.progress import activity

Writer = Callable[[BinaryIO], object]
"""Writes a file's contents, in as many pieces as it likes."""


def replace_files(writers: Mapping[str, Writer]) -> None:
    """Give each path what its writer writes: all of them or, after an error or a signal, none.

    A symbolic link stays, and its target is replaced. A device or a pipe cannot be replaced, so it is written directly,
    once the drafts are complete.
    """
    streams = [path for path in writers if _is_stream(path)]
    with ExitStack() as cleanup:
        drafts = {path: _draft(path, write, cleanup) for path, write in writers.items() if path not in streams}
        for path in streams:
            with _naming(path), suppress(BrokenPipeError), _open_stream(path) as stream:
                writers[path](stream)
        with uninterrupted():
            _move_into_place(drafts, cleanup)


def _is_stream(path: str) -> bool:
    """`/dev/stdout` and `/dev/fd/3` are streams even when they lead to a file, since another process holds it open."""
    if path == "-" or os.path.realpath(os.path.dirname(path)) in ("/dev", os.path.realpath("/dev/fd")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def _open_stream(path: str) -> Iterator[BinaryIO]:
    if path != "-":
        with open(path, "ab") as stream:
            yield stream
    elif sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")
    else:
        yield sys.stdout.buffer
        sys.stdout.flush()


def _draft(path: str, write: Writer, cleanup: ExitStack) -> str:
    with _naming(path), activity(f"writing {path}"):
        old = _replaceable(path)
        draft = _scratch_beside(path, cleanup)
        with open(draft, "xb") as file:
            if old:
                with suppress(OSError, AttributeError):  # Only root may give a file away, and only on Unix.
                    os.chown(draft, old.st_uid, old.st_gid)
                os.chmod(draft, stat.S_IMODE(old.st_mode))
            write(file)
    return draft


def _replaceable(path: str) -> os.stat_result | None:
    """The file that is there, if any. A rename would get round its permissions, so they are tried first."""
    try:
        os.close(os.open(path, os.O_WRONLY))
    except FileNotFoundError:
        if not os.path.basename(path):
            raise
        return None
    return os.stat(path)


def _scratch_beside(path: str, cleanup: ExitStack) -> str:
    name = os.path.join(os.path.dirname(os.path.realpath(path)), f".mlopt-{os.urandom(6).hex()}.tmp")
    scratch_files.add(name)
    cleanup.callback(scratch_files.discard, name)
    cleanup.callback(_remove, name)
    return name


def _move_into_place(drafts: Mapping[str, str], cleanup: ExitStack) -> None:
    """If one rename fails, those before it are undone."""
    with ExitStack() as undo:
        for path, draft in drafts.items():
            target = os.path.realpath(path)
            if not os.path.exists(target):
                undo.callback(_remove, target)
            elif len(drafts) > 1:
                with suppress(OSError):  # Not every file system has hard links.
                    os.link(target, backup := _scratch_beside(path, cleanup))
                    undo.callback(os.replace, backup, target)
            with _naming(path):
                os.replace(draft, target)
        undo.pop_all()


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DiagnosticError(f"cannot write output file '{path}': {error.strerror or error}") from None
