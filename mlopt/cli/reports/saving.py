"""Writing a report without risk to the file that is there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlopt.diagnostics import DiagnosticError


@contextmanager
def replacing(path: Path, text: str) -> Iterator[None]:
    """Gives a file new contents, whole or not at all, and only if the body succeeds."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".mlopt-{os.getpid()}.tmp")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise DiagnosticError(f"cannot write '{path}': it is not a writable file")
        draft.write_text(text, "utf-8")
        if target.exists():
            draft.chmod(target.stat().st_mode)
        yield
        draft.replace(target)
    except OSError as error:
        raise DiagnosticError(f"cannot write '{path}': {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
