"""How MLIR quotes text. Bytes that are not UTF-8 live in a `str` as surrogate escapes."""

import re

_BARE_IDENTIFIER = re.compile(r"[a-zA-Z_][\w$.]*", re.ASCII)
_NEEDS_ESCAPE = re.compile(r'[^ -~]|["\\]')


def _escape(match: re.Match[str]) -> str:
    if match[0] == "\\":
        return "\\\\"
    return "".join(f"\\{byte:02X}" for byte in match[0].encode(errors="surrogateescape"))


def quote(text: str) -> str:
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def keyword_or_quoted(text: str) -> str:
    return text if _BARE_IDENTIFIER.fullmatch(text) else quote(text)


def spell_symbol(name: str) -> str:
    return f"@{keyword_or_quoted(name)}"
