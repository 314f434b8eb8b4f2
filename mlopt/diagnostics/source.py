"""Input text and places in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from mlopt.blobs import Blob, HexBlob


class Gap(NamedTuple):
    """A stretch of a source's text that stands in for the digits of a blob."""

    start: int
    stop: int
    digits: int
    blob: Blob


class Source:
    """A file's text, or a chunk of it that starts at `first_line`."""

    def __init__(self, text: str, name: str = "<string>", first_line: int = 1, gaps: Sequence[Gap] = ()) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line
        self.gaps = gaps

    def gaps_in(self, start: int, stop: int) -> Sequence[Gap]:
        """Those that begin in this range of the text."""
        first, last = (bisect_left(self.gaps, offset, key=attrgetter("start")) for offset in (start, stop))
        return self.gaps[first:last]

    def as_written(self, start: int, stop: int) -> str:
        """A range of the text, with the digits of its blobs put back."""
        parts: list[str] = []
        for gap in self.gaps_in(start, stop) if self.gaps else ():
            digits = gap.blob.as_written() if isinstance(gap.blob, HexBlob) else gap.blob.digits()
            parts += self.text[start : gap.start], *(block.decode() for block in digits)
            start = gap.stop
        return "".join([*parts, self.text[start:stop]])

    def chunk(self, start: int, stop: int, first_line: int) -> "Source":
        gaps = [gap._replace(start=gap.start - start, stop=gap.stop - start) for gap in self.gaps_in(start, stop)]
        return Source(self.text[start:stop], self.name, first_line, gaps)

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
        """As in the file, where blobs have their full length."""
        index = self.index_in_line
        gaps = self.source.gaps_in(self.offset - index, self.offset) if self.source.gaps else ()
        return 1 + index + sum(gap.digits - (gap.stop - gap.start) for gap in gaps)

    @property
    def index_in_line(self) -> int:
        """Where the place is in `line_text`, from 0."""
        return self.offset - self.source.line_starts[self._row]

    @property
    def line_text(self) -> str:
        """The line, with its blobs cut short."""
        text = self.source.text
        end = text.find("\n", self.offset)
        return text[self.source.line_starts[self._row] : end if end >= 0 else len(text)].rstrip("\r")

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"
