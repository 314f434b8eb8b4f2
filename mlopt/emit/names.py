"""Users' text in C: as a part of an identifier, or inside a comment. It never becomes anything else."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from mlopt.ir import Operation

IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")

_STANDARD = re.compile(
    r"(u?int\w*|size|ssize|ptrdiff|wchar|char\d+|float|double|locale|max_align|nullptr)_t"
    r"|(static|const|dynamic|reinterpret)_cast|(and|or|xor|not)_eq|co_(await|return|yield)"
    r"|static_assert|thread_local|typeof_unqual|math_errhandling|explicit_bzero|(str|lgamma)\w*_[lrs]"
    r"|(M|FP|MATH|HUGE|SIZE|PTRDIFF|WCHAR|WINT|U?INT\w*)_[A-Z]+"
)
"""The words with an underscore that C, C++ or the three headers have taken. No name of ours lacks one."""


def identifier(text: str) -> str:
    """Letters and digits, with single underscores between them. It may be empty, or start with a digit."""
    return "_".join(re.findall(r"[A-Za-z0-9]+", text))


class Names:
    """The names at file scope. Each has an underscore, which no local name has, and they differ in more than case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._tries = Counter[str]()

    def claim(self, wanted: str, suffixes: Sequence[str] = ()) -> str:
        """`wanted`, with a number if need be. The name followed by any of `suffixes` is claimed too."""
        while True:
            self._tries[wanted] += 1
            name = wanted if self._tries[wanted] == 1 else f"{wanted}_{self._tries[wanted]}"
            family = {(name + suffix).lower() for suffix in ("", *suffixes)}
            if "_" in name and not _STANDARD.fullmatch(name) and self._taken.isdisjoint(family):
                self._taken |= family
                return name


def comment(text: str) -> str:
    """One line, in which nothing opens or closes a comment, forms a trigraph or turns the text around."""
    printable = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return "/* " + re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=[=/'()!<>-])", " ", printable) + " */"


def describe(op: Operation) -> str:
    """The op's name, its line in the input, and the line of the user's own program that it comes from."""
    span, origin = op.loc.span, op.loc.origin
    place = f" at {PurePath(span.source.name).name}:{span.line}" if span else ""
    return op.name + place + (f", from {origin.file}:{origin.line}" if origin else "")
