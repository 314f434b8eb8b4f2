"""Tokens. The next one is lexed whole, then looked up among those that the parser's state accepts."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from mlopt.blobs import Blob
from mlopt.diagnostics import DiagnosticError, Source, Span

MAX_NESTING = 200
"""Regions, types and attributes may each nest this deep."""

TYPE_WORDS = r"tensor|memref|vector|complex|tuple|index|none|[su]?i\d+|bf16|tf32|f(?:16|32|64|80|128|[468]E\dM\d\w*)"
NAME = r"(?:\d+|[a-zA-Z_$.-][\w$.-]*)"
TOKEN = re.compile(
    rf"""(?:\s+|//[^\n\r]*)*+(?:
        (%{NAME}(?:\#\d+)?)
      | (->|\{{-\#|\#-\}}|[(){{}}\[\]<>,:=+*?|-])
      | ((?:{TYPE_WORDS})(?![\w$.]))
      | ([a-zA-Z_][\w$.]*)
      | (\d+\.\d*(?:[eE][+-]?\d+)?)
      | (0x[0-9a-fA-F]+|\d+)
      | (")
      | (@(?:[a-zA-Z_][\w$.]*)?)
      | (\^{NAME})
      | (\#{NAME})
      | (!{NAME})
      | (.|\Z)
    )""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
# The kind of a token is the number of the group that matched it.
VALUE, PUNCTUATION, TYPE_WORD, WORD, FLOAT, INTEGER, QUOTE, AT, CARET, HASH, BANG, OTHER = range(1, 13)

Token = re.Match[str]


def text_of(token: Token) -> str:
    return token[token.lastindex or 0]


def start_of(token: Token) -> int:
    return token.start(token.lastindex or 0)


class Terminal(NamedTuple):
    """A declared terminal.

    It is chosen when the next token has one of the kinds or texts in `first`; where two compete, the
    lower `rank` wins. `scan(scanner, token, context)` then reads the rest of it and gives its value.
    """

    first: tuple[int | str, ...]
    scan: Callable[[Any, Token, Any], Any]
    complaint: str
    rank: int


TERMINALS: dict[str, Terminal] = {}
ScanT = TypeVar("ScanT", bound=Callable[[Any, Token, Any], Any])


def terminal(name: str, first: tuple[int | str, ...], complaint: str, rank: int = 0) -> Callable[[ScanT], ScanT]:
    def declare(scan: ScanT) -> ScanT:
        TERMINALS[name] = Terminal(first, scan, complaint, rank)
        return scan

    return declare


_STRAY_CHARACTERS = {
    "%": "invalid SSA name",
    "^": "invalid block name",
    "#": "invalid attribute name",
    "!": "invalid type identifier",
    ".": "expected three consecutive dots for an ellipsis",
    "\x1b": "unexpected character: the text has a terminal's colour codes in it",
}
_STRING = r'((?:[^"\\\n\v\f]++|\\["\\nt]|\\[0-9a-fA-F]{2})*+)(")?'
_ESCAPE = rb"\\([0-9a-fA-F]{2}|.)"
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}


def _unescape(match: re.Match[bytes]) -> bytes:
    return _NAMED_ESCAPES.get(match[1]) or bytes([int(match[1], 16)])


class Scanner:
    """A position in a source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.pos = 0

    def peek(self) -> Token:
        token = TOKEN.match(self.text, self.pos)
        assert token
        return token

    def take(self) -> Token:
        token = self.peek()
        self.pos = token.end()
        return token

    def error(self, message: str, offset: int | None = None) -> DiagnosticError:
        return DiagnosticError(message, Span(self.source, self.pos if offset is None else offset))

    def unexpected(self, token: Token, message: str) -> DiagnosticError:
        """`message`, right after the last good token, unless the next is no token at all."""
        start = start_of(token)
        if not token[OTHER] or self.text.startswith("...", start):
            return self.error(message)
        return self.error(_STRAY_CHARACTERS.get(token[OTHER], "unexpected character"), start)

    def rest_of_string(self) -> str:
        """The value of the string whose opening quote was just read."""
        text, start = self.text, self.pos
        # A string may run to megabytes, where a regular expression is slow.
        end = text.find('"', start)
        if end >= 0 and text.find("\\", start, end) < 0 and text.find("\n", start, end) < 0:
            self.pos = end + 1
            return self.source.as_written(start, end) if self.source.gaps else text[start:end]
        match = re.compile(_STRING).match(text, start)
        assert match
        self.pos = match.end()
        if not match[2]:
            escaped = text.startswith("\\", self.pos)
            raise self.error("unknown escape in string literal" if escaped else "expected '\"' in string literal")
        written = self.source.as_written(*match.span(1)).encode(errors="surrogateescape")
        return re.sub(_ESCAPE, _unescape, written).decode(errors="surrogateescape")

    def rest_of_blob(self) -> Blob | None:
        """If the string whose opening quote was just read is a blob that stayed in the file, passes over it."""
        digits = self.pos + len("0x")
        for gap in self.source.gaps_in(digits, digits + 1):
            self.pos = gap.stop + len('"')
            return gap.blob
        return None
