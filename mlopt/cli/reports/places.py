"""Places as a report shows them: in the input, and in the program that the input was exported from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlopt.diagnostics import Span
from mlopt.ir import Location
from mlopt.ir.location_attrs import FileLoc

_LINE_BREAK_OR_TAB = re.compile(r"\s")


class Excerpt(NamedTuple):
    text: str
    column: int
    """Where the span is in `text`, from 0."""


def excerpt(span: Span, width: int) -> Excerpt:
    """The span's line without its indentation, in at most `width` characters."""
    line, column = span.line_text, span.index_in_line
    before, after = line[max(column - width, 0) : column].lstrip(), line[column : column + width + 1]
    if len(before) > width // 2:
        before = "..." + before[-width // 3 :]
    text = _LINE_BREAK_OR_TAB.sub(" ", before + after)
    return Excerpt(text if len(text) <= width else text[: width - 3] + "...", len(before))


def users_line(loc: Location) -> str | None:
    """The user's own line, and after it the framework's line that it reached."""
    line, reached, _, _ = loc.provenance
    return line.place + (f" (in {reached.place})" if reached else "") if line else None


class CallSites:
    """Tells apart the places of one report that share a line, by the callers in which they differ."""

    def __init__(self, locs: Iterable[Location]) -> None:
        self._stacks: dict[tuple[int, FileLoc], int] = {}
        """Numbers each stack, given as that of its inner frames and its outermost frame. The empty stack is 0."""
        self._callers: defaultdict[int, set[FileLoc]] = defaultdict(set)
        for loc in locs:
            for inner, frame in self._frames(loc):
                self._callers[inner].add(frame)

    def _frames(self, loc: Location) -> Iterator[tuple[int, FileLoc]]:
        line, _, callers, _ = loc.provenance
        inner = 0
        for frame in (line, *callers) if line else ():
            yield inner, frame
            inner = self._stacks.setdefault((inner, frame), len(self._stacks) + 1)

    def of(self, loc: Location) -> str | None:
        """Such as `line 91, main.py:4`. The file of the user's line is not repeated."""
        file = origin.file if (origin := loc.origin) else None
        forks = [frame for inner, frame in self._frames(loc) if inner and len(self._callers[inner]) > 1]
        return ", ".join(f"line {it.line}" if it.file == file else it.place for it in forks) or None

    def describe(self, loc: Location) -> list[str]:
        """All that is known of where `loc` is in the user's program, a phrase for each line of a report."""
        facts = ("from", users_line(loc)), ("called from", self.of(loc)), ("in layer", loc.provenance.layer)
        return [f"{lead} {fact}" for lead, fact in facts if fact]
