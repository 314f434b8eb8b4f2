"""`--mlir-pass-statistics`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from mlopt.cli.extensions import Extension
from mlopt.cli.files import write_stderr
from mlopt.cli.rendering import banner
from mlopt.ir import Operation
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Step


class Statistics(Extension):
    @cached_property
    def _counts(self) -> dict[Step, Counter[str]]:
        return defaultdict(Counter)

    @contextmanager
    def around_pass(self, step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        yield
        self._counts[step].update(context.statistics)

    def finish(self) -> None:
        lines = [banner("Pass statistics report")]
        for depth, title, counts in self._rows():
            indent = "  " * depth
            lines.append(f"{indent}{title}")
            width = len(str(max(counts.values(), default=0)))
            lines += [f"{indent}  (S) {count:>{width}} {name}" for name, count in sorted(counts.items())]
        write_stderr("\n".join(lines) + "\n\n")

    def _rows(self) -> list[tuple[int, str, Counter[str]]]:
        if self.settings.mlir_pass_statistics_display == "pipeline":
            outline = self.pipeline.outline()
            return [(depth, it.title, self._counts[it] if isinstance(it, Step) else Counter()) for depth, it in outline]
        sums: dict[str, Counter[str]] = defaultdict(Counter)
        for step, counts in self._counts.items():
            sums[step.title].update(counts)
        return [(0, title, counts) for title, counts in sorted(sums.items()) if counts]
