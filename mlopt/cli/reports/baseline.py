"""Reads a JSON report of any release, and sums it up by source line. Keys that a later release added are optional."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from mlopt.cli.files import read_source
from mlopt.cli.reports.document import FORMAT_VERSION
from mlopt.diagnostics import DiagnosticError, Span
from mlopt.memory.reports.amounts import Amount

T = TypeVar("T")

Bytes = Counter[int]
"""A sum of amounts: for each number of unknowns, the sum of their factors. The static bytes are at 0."""

LINE_FIGURES = "peak", "buffers", "copied"

_ORIGIN = re.compile(r"(?P<file>.*?):(?P<line>\d{1,18})(:\d+)?( \(in .*\))?", re.DOTALL)
_KINDS = {int: "a whole number", str: "a string", list: "a list", dict: "an object"}
_MAX_UNKNOWNS = 1000


class Place(NamedTuple):
    """A line of the user's program, or else one of the input, with no `file`. Line 0 stands for no place."""

    file: str
    line: int


@dataclass(eq=False)
class Line:
    place: Place
    text: str
    """The first op of the input that it accounts for."""
    layers: dict[str, None] = field(default_factory=dict)
    types: list[str] = field(default_factory=list)
    """Of its buffers and copies. They identify a line that has moved."""
    buffer_numbers: list[int] = field(default_factory=list)
    figures: dict[str, Bytes] = field(default_factory=lambda: {name: Bytes() for name in LINE_FIGURES})


class Summary(NamedTuple):
    """Of one function."""

    name: str
    figures: dict[str, Bytes]
    """Without `arena` and `footprint` if an arena's size is not known."""
    lines: list[Line]


class Report(NamedTuple):
    """Summed up in two ways, as a report of the first release has no sample."""

    by_factors: list[Summary]
    at_sample: list[Summary]
    sample: str | None
    """`bounds` if a dimension has one, or else `sample`. None if no function has a sample."""


def read_baseline(path: str) -> Report:
    source = read_source(path)
    try:
        return report_of(json.loads(source.text))
    except json.JSONDecodeError as fault:
        error = DiagnosticError(f"the baseline is not JSON: {fault.msg}", Span(source, fault.pos))
    except RecursionError:
        error = DiagnosticError(f"the baseline '{path}' nests too deeply to be a memory report")
    except ValueError as fault:
        error = DiagnosticError(f"cannot use '{path}' as a baseline: {fault}")
    raise error.hint("a baseline is a file that --memory-report=FILE.json wrote")


def report_of(document: object) -> Report:
    """Raises `ValueError` if `document` is no report."""
    report = _Node(document, "")
    if (version := report["format_version"].get(int)) != FORMAT_VERSION:
        raise ValueError(f"its format_version is {version}, and this mlopt reads only {FORMAT_VERSION}")
    functions = report["functions"].each()
    by_factors = [_summary(function, at_sample=False) for function in functions]
    if not (samples := [function["sample"] for function in functions if function["sample"].value is not None]):
        return Report(by_factors, by_factors, None)
    has_bounds = any(it["bound"].value is not None for sample in samples for it in sample["dimensions"].each())
    at_sample = [_summary(function, at_sample=True) for function in functions]
    return Report(by_factors, at_sample, "bounds" if has_bounds else "sample")


def _summary(function: "_Node", at_sample: bool) -> Summary:
    whole = function["sample"] if at_sample and function["sample"].value is not None else function
    lines: dict[Place, Line] = {}

    def count(entry: _Node, *figures: str) -> Line:
        source, amount = entry["source"], _amount(entry, at_sample)
        place = _place(source)
        line = lines.setdefault(place, Line(place, source["text"].get(str, "")))
        line.types.append(entry["type"].get(str, ""))
        if layer := source["layer"].get(str, ""):
            line.layers[layer] = None
        for figure in figures:
            line.figures[figure][amount.unknowns] += amount.factor
        return line

    live = {number.get(int) for number in whole["peak"]["live"].each()}
    for number, buffer in enumerate(function["buffers"].each()):
        count(buffer, "buffers", *["peak"] * (number in live)).buffer_numbers.append(number)
    for cause in function["causes"].each():
        for copy in cause["copies"].each():
            count(copy, "copied")
    figures = {name: _sum(line.figures[name] for line in lines.values()) for name in LINE_FIGURES}
    arenas = [it["sample"] if at_sample and it["sample"].value else it for it in function["arenas"].each()]
    if not any(arena["sample"].value for arena in arenas):
        figures["arena"] = Bytes({0: sum(arena["bytes"].get(int) for arena in arenas)})
        figures["footprint"] = Bytes({0: whole["footprint_bytes"].get(int)})
    return Summary(function["name"].get(str), figures, [lines[place] for place in sorted(lines)])


def _sum(terms: Iterable[Bytes]) -> Bytes:
    total = Bytes()
    for term in terms:
        total.update(term)
    return total


def _amount(entry: "_Node", at_sample: bool) -> Amount:
    if at_sample and entry["bytes_at_sample"].value is not None:
        return Amount(entry["bytes_at_sample"].get(int))
    if (dynamic := entry["dynamic"]).value is None:
        return Amount(entry["bytes"].get(int))
    return Amount(dynamic["factor"].get(int), min(dynamic["unknowns"].get(int), _MAX_UNKNOWNS))


def _place(source: "_Node") -> Place:
    if origin := _ORIGIN.fullmatch(source["origin"].get(str, "")):
        return Place(origin["file"], int(origin["line"]))
    return Place("", source["line"].get(int, 0))


class _Node:
    """A JSON value that knows its path, for the message if it is not what it should be. Null has every key."""

    def __init__(self, value: object, path: str) -> None:
        self.value = value
        self._path = path

    def __getitem__(self, key: str) -> "_Node":
        return _Node(self.get(dict, {}).get(key), f"{self._path}.{key}".removeprefix("."))

    def each(self) -> list["_Node"]:
        return [_Node(item, f"{self._path}[{index}]") for index, item in enumerate(self.get(list))]

    def get(self, kind: type[T], default: T | None = None) -> T:
        value = default if self.value is None else self.value
        if isinstance(value, kind) and not (isinstance(value, int) and value < 0):
            return value
        fault = "is missing" if value is None else f"is not {_KINDS[kind]}"
        raise ValueError(f"'{self._path}' {fault}" if self._path else f"it {fault}")
