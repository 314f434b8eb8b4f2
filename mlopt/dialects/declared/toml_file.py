"""A TOML file whose errors have a line."""

import re
import tomllib
from bisect import bisect_left
from contextlib import suppress
from typing import Any

from mlopt.diagnostics import DiagnosticError, Source, Span

Path = tuple[str, ...]
"""The keys that lead to a value."""

_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")


class TomlFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        try:
            self.root: dict[str, Any] = tomllib.loads(source.text)
        except (ValueError, RecursionError) as error:
            raise self._syntax_error(str(error)) from None

    def _syntax_error(self, message: str) -> DiagnosticError:
        place, source = _PLACE.search(message), self.source
        if place and place[1]:
            offset = source.line_starts[int(place[1]) - 1] + int(place[2]) - 1
        else:
            offset = len(source.text.rstrip()) if place else 0
        return DiagnosticError(f"invalid TOML: {_PLACE.sub('', message)}", Span(source, offset))

    def error(self, path: Path, message: str) -> DiagnosticError:
        return DiagnosticError(message, self.span(path))

    def span(self, path: Path) -> Span:
        """The statement that defines `path`. tomllib keeps no places, so this bisects on the file's lines."""
        starts = self.source.line_starts
        line = bisect_left(range(len(starts)), True, key=lambda line: _has(self._through(line), path))
        text = Span(self.source, starts[line]).line_text
        return Span(self.source, starts[line] + len(text) - len(text.lstrip()))

    def _through(self, line: int) -> dict[str, Any]:
        """What is defined once the statement on this line has ended."""
        for end in self.source.line_starts[line + 1 :]:
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads(self.source.text[:end])
        return self.root


def _has(table: dict[str, Any], path: Path) -> bool:
    for key in path:
        if key not in table:
            return False
        table = table[key]
    return True
