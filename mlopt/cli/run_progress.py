"""A line of progress on the terminal, for runs that take long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

_PATIENCE_SECONDS, _REFRESH_SECONDS = 1.0, 0.2


@contextmanager
def progress(describe: Callable[[], str]) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    done = Event()
    thread = Thread(target=_show, args=(describe, done), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _show(describe: Callable[[], str], done: Event) -> None:
    if done.wait(_PATIENCE_SECONDS):
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True, markup=False, highlight=False)
    with Live(describe(), console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as live:
        while not done.wait(_REFRESH_SECONDS):
            live.update(describe())
