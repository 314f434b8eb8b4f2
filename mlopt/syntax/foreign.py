"""Builtin attributes inside the text of another dialect's type or attribute, where they mean something file-wide."""

import re
from collections.abc import Callable, Iterator

from mlopt.diagnostics import Source
from mlopt.syntax.lexer import Scanner

# Each also matches whole strings, so as not to look inside them.
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_RESOURCE = re.compile(rf"{_STRING}|(?<![\w$.])dense_resource\s*<\s*(?:([\w$.]+)|({_STRING}))", re.ASCII)
_DISTINCT = re.compile(rf"{_STRING}|(?<![\w$.])distinct\s*\[\s*(\d{{1,20}})\s*\](?=\s*<)", re.ASCII)


def resource_names(text: str) -> Iterator[str]:
    for bare, quoted in _RESOURCE.findall(text):
        if bare or quoted:
            yield bare or Scanner(Source(quoted[1:])).rest_of_string()


def renumber_distinct(text: str, renumber: Callable[[int], int]) -> str:
    return _DISTINCT.sub(lambda match: f"distinct[{renumber(int(match[1]))}]" if match[1] else match[0], text)
