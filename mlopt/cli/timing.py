"""`--mlir-timing`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import perf_counter

from mlopt.cli.extensions import Extension
from mlopt.cli.files import write_stderr
from mlopt.cli.rendering import banner
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic
from mlopt.ir import Operation
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step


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

    def _time_in(self, step: Step | Pipeline) -> float:
        return self._seconds[step] if isinstance(step, Step) else sum(map(self._time_in, step.steps))

    def finish(self) -> None:
        total = perf_counter() - self._start
        rows = [
            ("Parser", self._seconds["Parser"]),
            *(("  " * depth + step.title, self._time_in(step)) for depth, step in self.pipeline.outline()),
            ("Output", self._seconds["Output"]),
            ("Rest", total - sum(self._seconds.values())),
            ("Total", total),
        ]
        write_stderr(
            f"{banner('Execution time report')}\n  Total Execution Time: {total:.4f} seconds\n\n"
            "  ----Wall Time----  ----Name----\n"
            + "".join(f"  {seconds:8.4f} ({seconds / total:6.1%})  {name}\n" for name, seconds in rows)
        )
