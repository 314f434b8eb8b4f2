"""The syntax of pass options. Quotes and brackets hold together what a space or a comma would part."""

import re
from collections.abc import Iterator

BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}
_INTEGER = r"(?i)-?(?:(?P<octal>0[0-7]{1,22})|0x[0-9a-f]{1,16}|0b[01]{1,64}|0o[0-7]{1,22}|0|[1-9][0-9]{0,19})"
_CLOSERS = {"{": "}", "(": ")", "[": "]"}


def read_integer(text: str) -> int | None:
    """As in C, `0x10` is hexadecimal and `010` is octal."""
    match = re.fullmatch(_INTEGER, text)
    return int(text, 8 if match["octal"] else 0) if match else None


def group_end(text: str, start: int) -> int | None:
    """The position after the quote or bracket that closes the one at `start`, if one does."""
    awaited: list[str] = []
    for position in range(start, len(text)):
        char = text[position]
        if awaited and char == awaited[-1]:
            awaited.pop()
        elif char in "\"'{([" and not (awaited and awaited[-1] in "\"'"):
            awaited.append(_CLOSERS.get(char, char))
        if not awaited:
            return position + 1
    return None


def split(text: str, separators: str) -> Iterator[str]:
    """The pieces between the separators that are in no group, except empty ones. An open group runs to the end."""
    start = position = 0
    while position <= len(text):
        if position == len(text) or text[position] in separators:
            if piece := text[start:position].strip():
                yield piece
            start = position = position + 1
        else:
            position = group_end(text, position) or len(text)


def unwrap(text: str) -> str:
    """`text` without one pair of quotes or braces around all of it."""
    is_wrapped = text.startswith(("{", '"', "'")) and group_end(text, 0) == len(text)
    return text[1:-1].strip() if is_wrapped else text


def wrap(text: str) -> str:
    """What `split` leaves whole, and `unwrap` turns back into `text`."""
    return f"{{{text}}}" if re.search(r"""[\s,]|^["'{]""", text) else text
