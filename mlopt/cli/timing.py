"""`--mlir-timing`."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import perf_counter
from typing import NamedTuple

from mlopt.cli.extensions import Extension
from mlopt.cli.files import write_stderr
from mlopt.cli.rendering import banner
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic
from mlopt.ir import Operation
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step


class _Row(NamedTuple):
    name: str
    seconds: float
    parts: tuple["_Row", ...] = ()


class Timing(Extension):
    def __init__(self, settings: Settings, pipeline: Pipeline, report: Callable[[Diagnostic], None]) -> None:
        super().__init__(settings, pipeline, report)
        self._start = perf_counter()
        self._seconds: dict[Step | str, float] = defaultdict(float)

    @contextmanager
    def _timer(self, key: Step | str) -> Iterator[None]:
        start = perf_counter()
        try:
            yield
        finally:
            self._seconds[key] += perf_counter() - start

    def around_stage(self, name: str) -> AbstractContextManager[None]:
        return self._timer(name)

    def around_pass(self, step: Step, op: Operation, context: PassContext) -> AbstractContextManager[None]:
        return self._timer(step)

    def _row(self, step: Step | Pipeline) -> _Row:
        if isinstance(step, Step):
            return _Row(step.title, self._seconds[step])
        parts = tuple(map(self._row, step.steps))
        return _Row(step.title, sum(part.seconds for part in parts), parts)

    def finish(self) -> None:
        total = perf_counter() - self._start
        parser, output = (_Row(name, self._seconds[name]) for name in ("Parser", "Output"))
        rows = [parser, *map(self._row, self.pipeline.steps), output]
        if self.settings.mlir_timing_display == "list":
            rows = [_Row("root", total), *_summed(rows)]
        rows += _Row("Rest", total - sum(self._seconds.values())), _Row("Total", total)
        if self.settings.mlir_output_format == "json":
            write_stderr("[\n" + ",\n".join(json.dumps(_as_json(row, total)) for row in rows) + "\n]\n")
            return
        lines = [
            f"  {it.seconds:8.4f} ({it.seconds / total:6.1%})  {indent}{it.name}\n" for indent, it in _outline(rows)
        ]
        write_stderr(
            f"{banner('Execution time report')}\n  Total Execution Time: {total:.4f} seconds\n\n"
            f"  ----Wall Time----  ----Name----\n{''.join(lines)}"
        )


def _outline(rows: Iterable[_Row], indent: str = "") -> Iterator[tuple[str, _Row]]:
    for row in rows:
        yield indent, row
        yield from _outline(row.parts, f"{indent}  ")


def _summed(rows: list[_Row]) -> list[_Row]:
    """One row for each name, slowest first."""
    sums: dict[str, float] = defaultdict(float)
    for _, row in _outline(rows):
        sums[row.name] += row.seconds
    return sorted((_Row(name, seconds) for name, seconds in sums.items()), key=lambda row: -row.seconds)


def _as_json(row: _Row, total: float) -> dict[str, object]:
    wall = {"duration": round(row.seconds, 4), "percentage": round(100 * row.seconds / total, 1)}
    return {"wall": wall, "name": row.name, "passes": [_as_json(part, total) for part in row.parts]}
