"""Builtin attributes inside the text of another dialect's type or attribute, where they mean something file-wide."""

import re
from collections.abc import Callable, Iterator

from mlopt.diagnostics import Source
from mlopt.syntax.lexer import Scanner

# Each also matches whole strings, so as not to look inside them.
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_RESOURCE = rf"(?a){_STRING}|(?<![\w$.])dense_resource\s*<\s*(?:([\w$.]+)|({_STRING}))"
_DISTINCT = rf"(?a){_STRING}|(?<![\w$.])distinct\s*\[\s*(\d{{1,20}})\s*\](?=\s*<)"


def resource_names(text: str) -> Iterator[str]:
    for bare, quoted in re.findall(_RESOURCE, text):
        if bare or quoted:
            yield bare or Scanner(Source(quoted[1:])).rest_of_string()


def renumber_distinct(text: str, renumber: Callable[[int], int]) -> str:
    return re.sub(_DISTINCT, lambda match: f"distinct[{renumber(int(match[1]))}]" if match[1] else match[0], text)
