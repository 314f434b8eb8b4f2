"""The body of a C function, line by line.

A line that only sets a variable is kept only if a kept line reads that variable. So rules may define whatever an op
defines, and no compiler finds anything unused.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mlopt.analysis.graphs import postorder
from mlopt.emit.names import IDENTIFIER, comment

_MAX_INDENT = 40


class Line(NamedTuple):
    depth: int
    text: str
    reads: list[str]
    sets: str | None = None


class Body(NamedTuple):
    text: str
    names: dict[str, None]
    """Every identifier that it reads, in order."""


class Code:
    def __init__(self) -> None:
        self._lines: list[Line] = []
        self._depth = 1
        self._counts = Counter[str]()
        self._early: dict[int, list[Line]] = {}
        """For each open scope that has labels, by depth, the declarations that go before them."""

    def fresh(self, stem: str) -> str:
        self._counts[stem] += 1
        return f"{stem}{self._counts[stem] - 1}"

    def add(self, text: str, sets: str | None = None) -> None:
        self._lines.append(Line(self._depth, text, IDENTIFIER.findall(text), sets))

    def comment(self, text: str) -> None:
        self._lines.append(Line(self._depth, comment(text), []))

    def variable(self, type: str, initial: str, stem: str = "v") -> str:
        """Declare a variable that `assign` may change."""
        name = self.fresh(stem)
        if self._depth in self._early:
            text = f"{declaration(type, name)};"
            self._early[self._depth].append(Line(self._depth, text, IDENTIFIER.findall(text), name))
            self.assign(name, initial)
        else:
            self.add(f"{declaration(type, name)} = {initial};", name)
        return name

    def assign(self, name: str, value: str) -> None:
        self.add(f"{name} = {value};", name)

    @contextmanager
    def block(self, head: str = "") -> Iterator[None]:
        self.add(f"{head} {{".lstrip())
        self._depth += 1
        yield
        self._depth -= 1
        self.add("}")

    @contextmanager
    def with_labels(self) -> Iterator[None]:
        """C++ lets no `goto` pass an initialization, so the variables of this scope are declared at its start."""
        with self.block():
            start = len(self._lines)
            self._early[self._depth] = []
            yield
            self._lines[start:start] = self._early.pop(self._depth)

    def finish(self) -> Body:
        inputs: defaultdict[str | None, list[str]] = defaultdict(list)
        for line in self._lines:
            inputs[line.sets] += line.reads
        names = dict.fromkeys(postorder(inputs[None], inputs.__getitem__))
        kept = (line for line in self._lines if line.sets is None or line.sets in names)
        return Body("".join(f"{'  ' * min(line.depth, _MAX_INDENT)}{line.text}\n" for line in kept), names)


def declaration(type: str, name: str) -> str:
    return type + name if type.endswith("*") else f"{type} {name}"


def signature(head: str, parameters: list[str]) -> str:
    """On one line if that is short, and else with a line for each parameter."""
    line = f"{head}({', '.join(parameters) or 'void'})"
    return line if len(line) <= 118 else f"{head}(\n    " + ",\n    ".join(parameters) + ")"
