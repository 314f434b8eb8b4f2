"""What grew and shrank since a baseline.

Every line of either report is in exactly one pair, so the changes of a function's lines add up to its own. An edit
moves the lines below it, so lines pair up by what they hold first, and by their number only after that.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from mlopt.cli.reports.baseline import LINE_FIGURES, Bytes, Line, Place, Report, Summary
from mlopt.cli.reports.document import Json

T = TypeVar("T")

_FIGURES = "peak", "arena", "footprint", "buffers", "copied"


class Change(NamedTuple):
    before: Bytes
    after: Bytes

    @property
    def growth(self) -> int:
        """For ranking, each dynamic number counts as one."""
        return self.after.total() - self.before.total()


class LineChange(NamedTuple):
    old: Line | None
    new: Line | None
    figures: dict[str, Change]

    @property
    def line(self) -> Line:
        line = self.new or self.old
        assert line
        return line

    @property
    def label(self) -> str:
        """Its place, and how that differs from the baseline's."""
        if not self.old or not self.new:
            return f"{_spell(self.line.place)} ({'new' if self.new else 'gone'})"
        old, new = self.old.place, self.new.place
        was = f"line {old.line}" if old.file == new.file else _spell(old)
        return _spell(new) + (f" (was {was})" if old != new else "")


class Comparison(NamedTuple):
    """Of one function."""

    name: str
    number: int | None
    """Among the functions of the new report. None if it is gone."""
    is_new: bool
    figures: dict[str, Change]
    lines: list[LineChange]
    """Those that changed, most of all at the peak."""

    @property
    def differs(self) -> bool:
        return bool(self.lines) or _differ(self.figures)


class Changes(NamedTuple):
    baseline: str
    sample: str | None
    """Where dynamic sizes were taken, if both reports have them there. Else their factors are compared."""
    functions: list[Comparison]

    @property
    def title(self) -> str:
        return f"since {self.baseline}" + (f", with dynamic sizes at the {self.sample}" if self.sample else "")


def changes_between(baseline: str, old: Report, new: Report) -> Changes:
    if old.sample == new.sample:
        return Changes(baseline, new.sample, compare(old.at_sample, new.at_sample))
    return Changes(baseline, None, compare(old.by_factors, new.by_factors))


def compare(baseline: Sequence[Summary], current: Sequence[Summary]) -> list[Comparison]:
    old, new = dict(enumerate(baseline)), dict(enumerate(current))
    partners = _pair_up(old, new, lambda summary: summary.name)
    if len(old) == len(new) == 1:  # The function was renamed.
        partners |= _pair_up(old, new, lambda _: None)
    found = [_compared(partners.get(number), summary, number) for number, summary in enumerate(current)]
    return found + [_compared(summary, None, None) for summary in old.values()]


def _compared(old: Summary | None, new: Summary | None, number: int | None) -> Comparison:
    sides = [side for side in (old, new) if side]
    lines = [
        LineChange(before, after, figures)
        for before, after in _paired_lines(old.lines if old else [], new.lines if new else [])
        if _differ(figures := _changes(before, after, LINE_FIGURES))
    ]
    lines.sort(key=lambda line: [-abs(change.growth) for change in line.figures.values()])
    shared = [name for name in _FIGURES if all(name in side.figures for side in sides)]
    return Comparison(sides[-1].name, number, old is None, _changes(old, new, shared), lines)


def _changes(old: Line | Summary | None, new: Line | Summary | None, names: Sequence[str]) -> dict[str, Change]:
    before, after = (side.figures if side else {} for side in (old, new))
    return {name: Change(+before.get(name, Bytes()), +after.get(name, Bytes())) for name in names}


def _differ(figures: dict[str, Change]) -> bool:
    return any(change.before != change.after for change in figures.values())


def _paired_lines(before: Sequence[Line], after: Sequence[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    old, new = dict(enumerate(before)), dict(enumerate(after))
    partners = _pair_ends(old, new)
    partners |= _pair_up(old, new, lambda line: (line.place, _contents(line)))
    partners |= _pair_up(old, new, _contents)
    # A line that changed has moved as far as the paired line above it.
    unpaired, shifts = {line.place: line for line in old.values()}, dict[str, tuple[str, int]]()
    for number, line in enumerate(after):
        file, shift = shifts.get(line.place.file, (line.place.file, 0))
        partner = partners.get(number) or unpaired.pop(Place(file, line.place.line - shift), None)
        if partner := partner or unpaired.pop(line.place, None):
            shifts[line.place.file] = partner.place.file, line.place.line - partner.place.line
        yield partner, line
    yield from ((line, None) for line in unpaired.values())


def _contents(line: Line) -> tuple[str, ...]:
    return tuple(sorted(line.types))


def _pair_ends(old: dict[int, Line], new: dict[int, Line]) -> dict[int, Line]:
    """Like `_pair_up`, for the lines above and below all edits, which keep their order even if they look alike."""
    partners = {}
    for step in (1, -1):
        for was, number in zip(list(old)[::step], list(new)[::step], strict=False):
            if _contents(old[was]) != _contents(new[number]):
                break
            partners[number] = old.pop(was)
            del new[number]
    return partners


def _pair_up(old: dict[int, T], new: dict[int, T], key: Callable[[T], Hashable]) -> dict[int, T]:
    """Take those with equal keys out of both, in order. Returns the old partner of each new one taken."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for number, item in old.items():
        waiting[key(item)].append(number)
    partners = {number: old.pop(queue.popleft()) for number, item in new.items() if (queue := waiting[key(item)])}
    for number in partners:
        del new[number]
    return partners


def _spell(place: Place) -> str:
    if place.file:
        return f"{place.file}:{place.line}"
    return f"input line {place.line}" if place.line else "made by a pass"


def comparison_document(changes: Changes) -> Json:
    """What the key `baseline` of a report holds."""

    def figures(named: dict[str, Change]) -> Json:
        return {name: {side: _bytes(it) for side, it in change._asdict().items()} for name, change in named.items()}

    def line(change: LineChange) -> Json:
        old, new = (side and _spell(side.place) for side in (change.old, change.new))
        return {
            "place": new,
            "baseline_place": old,
            "label": change.label,
            "text": change.line.text,
            "layers": list(change.line.layers),
            "buffer_numbers": change.new.buffer_numbers if change.new else [],
            **figures(change.figures),
        }

    functions = [
        {"name": it.name, "function": it.number, "is_new": it.is_new, **figures(it.figures)}
        | {"lines": list(map(line, it.lines))}
        for it in changes.functions
    ]
    return {"input": changes.baseline, "sample": changes.sample, "functions": functions}


def _bytes(sum: Bytes) -> Json:
    dynamic = [{"factor": factor, "unknowns": unknowns} for unknowns, factor in sorted(sum.items()) if unknowns]
    return {"bytes": sum[0], "dynamic": dynamic}
