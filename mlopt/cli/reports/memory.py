"""`--memory-report` and `--memory-report-baseline`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from os.path import realpath
from pathlib import Path

from mlopt.cli.files import text_writer
from mlopt.cli.reports.baseline import Report, read_baseline, report_of
from mlopt.cli.reports.comparison import Changes, changes_between, comparison_document
from mlopt.cli.reports.document import Json, document_of
from mlopt.cli.reports.page import page_of
from mlopt.cli.reports.tracking import CopyTracking
from mlopt.cli.saving import Writer
from mlopt.diagnostics import DiagnosticError
from mlopt.fitting.record import Fitting
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import Operation
from mlopt.memory.reports.copies import explain_the_rest
from mlopt.memory.reports.memory import Account, accounts_of
from mlopt.passes.base import PassContext
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Step

_FORMATS = {".json": lambda document: json.dumps(document, indent=1) + "\n", ".html": page_of}


class MemoryReport(CopyTracking):
    def start(self) -> None:
        self._accounts: list[Account] = []
        self._fittings: dict[Operation, Fitting] = {}
        self._input: Operation | None = None
        """A copy of the chunk, kept while it may miss a limit."""
        self._missed_limit = False
        path, baseline = self._path, self.settings.memory_report_baseline
        if path and path.suffix.lower() not in _FORMATS:
            raise DiagnosticError(f"the name of the memory report '{path}' must end in .json or .html")
        taken = realpath(self.settings.input), realpath(self.settings.output)
        if path and realpath(path) in taken:
            raise DiagnosticError(f"the memory report '{path}' would overwrite the input or the output")
        if baseline and realpath(baseline) in taken:
            raise DiagnosticError(f"the baseline '{baseline}' is also the input or the output")
        self._baseline = read_baseline(baseline) if baseline else None

    def before_passes(self, module: Operation) -> None:
        super().before_passes(module)
        if self._baseline is not None and any(step.has_limit for step in self.pipeline.all_steps):
            self._input = module.clone()

    @contextmanager
    def around_pass(self, step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        context.findings = findings = list[object]()
        try:
            with super().around_pass(step, op, context):
                yield
        except DiagnosticError:
            if step.has_limit and self._input is not None:
                self._account_without_limits(self._input)
            raise
        for fitting in (finding for finding in findings if isinstance(finding, Fitting)):
            earlier = self._fittings.get(fitting.function)
            self._fittings[fitting.function] = earlier.then(fitting) if earlier else fitting

    def _account_without_limits(self, module: Operation) -> None:
        """Whoever misses a limit most wants to know what grew."""
        self._input = None
        with suppress(DiagnosticError):
            run_pipeline(self.pipeline.without_limits().rooted_at(module.name), module, verify_each=False)
            explain_the_rest(module, CopyReason("a pass made this copy and gave no reason"))
            self._accounts += accounts_of(module)
            self._missed_limit = True

    def after_passes(self, module: Operation) -> None:
        accounts = accounts_of(module)
        self._accounts += accounts
        if self._path is None:
            from mlopt.cli.reports.table import show_table

            show_table(accounts, self._fittings)

    def finish(self) -> None:
        # The baseline holds the functions of all chunks. After a failure, there may be nothing to compare.
        if (self._path is None or self._missed_limit) and self._baseline is not None and self._accounts:
            from mlopt.cli.reports.table import show_changes

            show_changes(self._changes(self._baseline, self._document()))

    def files(self) -> dict[str, Writer]:
        if (path := self._path) is None:
            return {}
        document = self._document()
        if self._baseline is not None:
            document["baseline"] = comparison_document(self._changes(self._baseline, document))
        return {str(path): text_writer([_FORMATS[path.suffix.lower()](document)])}

    def _document(self) -> Json:
        return document_of(self._accounts, self._fittings, self.settings.input, self.pipeline)

    def _changes(self, baseline: Report, document: Json) -> Changes:
        return changes_between(self.settings.memory_report_baseline or "", baseline, report_of(document))

    @cached_property
    def _path(self) -> Path | None:
        name = self.settings.memory_report
        return Path(name) if name and name != "-" else None
