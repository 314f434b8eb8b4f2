"""Input text and places in it."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple


class Source:
    """A file's text, or a chunk of it that starts at `first_line`."""

    def __init__(self, text: str, name: str = "<string>", first_line: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Span(NamedTuple):
    """A place in a source. Lines and columns count from 1."""

    source: Source
    offset: int

    @property
    def _row(self) -> int:
        return bisect_right(self.source.line_starts, self.offset) - 1

    @property
    def line(self) -> int:
        return self._row + self.source.first_line

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self._row] + 1

    @property
    def line_text(self) -> str:
        text = self.source.text
        end = text.find("\n", self.offset)
        return text[self.source.line_starts[self._row] : end if end >= 0 else len(text)].rstrip("\r")

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"
