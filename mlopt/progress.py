"""What mlopt is busy with. Any step that may take seconds says so here, and the command shows it on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Description = str | Callable[[], str]
"""A function is called from another thread, a few times a second. It gives "" while it has nothing to say."""

_activities: dict[object, Description] = {}


@contextmanager
def activity(description: Description) -> Iterator[None]:
    _activities[key := object()] = description
    try:
        yield
    finally:
        del _activities[key]


def current_activities() -> list[str]:
    """From the outermost inwards."""
    texts = (it if isinstance(it, str) else it() for it in _activities.copy().values())
    return [text for text in texts if text]


class Traffic:
    """Describes reading or writing, but only while it moves: a terminal is not ours while we wait for a pipe."""

    def __init__(self, verb: str) -> None:
        self.bytes = 0
        self._verb = verb
        self._shown = 0

    def __call__(self) -> str:
        before, self._shown = self._shown, self.bytes // 10**6
        return f"{self._shown:,} MB {self._verb}" if self._shown > before else ""
