"""`--memory-report`."""

import json
from functools import cached_property
from os.path import realpath
from pathlib import Path

from mlopt.cli.files import text_writer
from mlopt.cli.reports.document import document_of
from mlopt.cli.reports.page import page_of
from mlopt.cli.reports.tracking import CopyTracking
from mlopt.cli.saving import Writer
from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Operation
from mlopt.memory.reports.memory import Account, accounts_of

_FORMATS = {".json": lambda document: json.dumps(document, indent=1) + "\n", ".html": page_of}


class MemoryReport(CopyTracking):
    def start(self) -> None:
        self._accounts: list[Account] = []
        if (path := self._path) is None:
            return
        if path.suffix.lower() not in _FORMATS:
            raise DiagnosticError(f"the name of the memory report '{path}' must end in .json or .html")
        if realpath(path) in map(realpath, (self.settings.input, self.settings.output)):
            raise DiagnosticError(f"the memory report '{path}' would overwrite the input or the output")

    def after_passes(self, module: Operation) -> None:
        accounts = accounts_of(module)
        self._accounts += accounts
        if self._path is None:
            from mlopt.cli.reports.table import show_table

            show_table(accounts)

    def files(self) -> dict[str, Writer]:
        if (path := self._path) is None:
            return {}
        document = document_of(self._accounts, self.settings.input, self.remedy_for)
        return {str(path): text_writer([_FORMATS[path.suffix.lower()](document)])}

    @cached_property
    def _path(self) -> Path | None:
        name = self.settings.memory_report
        return Path(name) if name and name != "-" else None
