"""`--verify-diagnostics`: compares diagnostics with the `expected-*` comments of a chunk."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from mlopt.diagnostics import Diagnostic, DiagnosticError, Source, Span
from mlopt.ir import Operation
from mlopt.ir.location_attrs import FileLoc

_EXPECTED = re.compile(
    r"expected-(?P<severity>error|warning|remark|note)(?P<regex>-re)? *"
    r"(?:@(?P<place>[+-]\d{1,9}|above|below|unknown))? *\{\{(?P<text>.*)\}\}[ \t\r]*$",
    re.MULTILINE,
)
_BRACKETS = re.compile(r"\\.|\[(?P<negation>\^?)(?P<members>\]?(?:\[:\w+:\]|[^\]])*)\]")
_NAMED_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r" \t", "cntrl": r"\0-\x1f\x7f", "digit": "0-9", "graph": "!-~",
    "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~", "space": r" \t-\r", "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}  # fmt: skip


@dataclass
class _Expectation:
    severity: str
    text: str
    pattern: re.Pattern[str]
    span: Span
    is_met: bool = False


def _pattern(text: str, is_regex: bool, span: Span) -> re.Pattern[str]:
    """In the `-re` form, only what stands in `{{...}}` is a regular expression."""
    parts = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
    if is_regex and "{{" in parts[-1]:
        raise DiagnosticError("found start of regex with no end '}}'", span)
    try:
        return re.compile("".join(_from_posix(it) if i % 2 else re.escape(it) for i, it in enumerate(parts)), re.DOTALL)
    except re.error as error:
        raise DiagnosticError(f"invalid regex: {error}", span) from None


def _from_posix(regex: str) -> str:
    """POSIX differs from Python inside brackets, where it has named classes and no escapes."""

    def member(match: re.Match[str]) -> str:
        if match[1] and match[1] not in _NAMED_CLASSES:
            raise re.error("invalid character class")
        return _NAMED_CLASSES[match[1]] if match[1] else f"\\{match[0]}"

    def brackets(match: re.Match[str]) -> str:
        if match["members"] is None:
            return match[0]
        members = re.sub(r"\[:(\w+):\]|[][&~|]|\\(?![dsw])", member, match["members"])
        return f"[{match['negation']}{members}]"

    return f"(?:{_BRACKETS.sub(brackets, regex)})"


def _target_line(place: str | None, line: int, comment_lines: set[int]) -> int | None:
    """`above` and `below` skip over other expectations."""
    if place in ("above", "below"):
        while line in comment_lines:
            line += 1 if place == "below" else -1
        return line
    return None if place == "unknown" else line + int(place or 0)


class Expectations:
    def __init__(self, source: Source, only_expected: bool) -> None:
        self._only_expected = only_expected
        self._all: list[_Expectation] = []
        self._by_line: dict[int | None, list[_Expectation]] = defaultdict(list)
        self._written_lines: dict[Span | None, int | None] = {}
        found = [(match, Span(source, match.start())) for match in _EXPECTED.finditer(source.text)]
        comment_lines = {span.line for _, span in found}
        for match, span in found:
            pattern = _pattern(match["text"], bool(match["regex"]), span)
            self._all.append(expectation := _Expectation(match["severity"], match["text"], pattern, span))
            self._by_line[_target_line(match["place"], span.line, comment_lines)].append(expectation)

    def note_locations(self, root: Operation) -> None:
        """mlir-opt reports at an op's `loc(...)`, so an expectation may name that line, or `@unknown` for none."""
        for op in root.walk():
            args = [arg for region in op.regions for block in region.blocks for arg in block.args]
            for loc in op.loc, *(arg.loc for arg in args):
                if loc.written and loc.source and (not (origin := loc.find(FileLoc)) or origin.file == loc.source.name):
                    self._written_lines[loc.span] = origin.line if origin else None

    def mismatches(self, diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
        """An error for each diagnostic that nothing expects, then for each expectation that none met."""
        for diagnostic in diagnostics:
            for part in (diagnostic, *diagnostic.notes):
                # A note without a place of its own stands where its diagnostic does.
                complaint = self._match(part, part.span or diagnostic.span)
                if complaint and not self._only_expected:
                    yield complaint
            for hint in diagnostic.hints:
                self._match(hint, hint.span or diagnostic.span)
        for wanted in self._all:
            if not wanted.is_met:
                yield Diagnostic("error", f'expected {wanted.severity} "{wanted.text}" was not produced', wanted.span)

    def _match(self, diagnostic: Diagnostic, span: Span | None) -> Diagnostic | None:
        severity, message = diagnostic.severity, diagnostic.message
        line = span.line if span else None
        lines = dict.fromkeys([line, self._written_lines.get(span, line)])
        alike = [wanted for line in lines for wanted in self._by_line[line] if wanted.pattern.search(message)]
        if exact := [wanted for wanted in alike if wanted.severity == severity]:
            next((wanted for wanted in exact if not wanted.is_met), exact[0]).is_met = True
            return None
        if alike:
            near = alike[-1]
            return Diagnostic("error", f"'{severity}' diagnostic emitted when expecting a '{near.severity}'", near.span)
        return Diagnostic("error", f"unexpected {severity}: {message}", span, hints=diagnostic.hints)
