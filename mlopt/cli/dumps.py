"""The `--mlir-print-ir-*` flags: the IR around passes, on standard error."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mlopt.cli.extensions import Extension
from mlopt.cli.files import text_writer, write_stderr
from mlopt.cli.saving import replace_files
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic, DiagnosticError
from mlopt.ir import Operation, StringAttr
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step, check_flag
from mlopt.syntax import print_op


def _flags(lists: tuple[str, ...]) -> list[str]:
    return [check_flag(flag) for text in lists for flag in text.split(",")]


class Dumps(Extension):
    def __init__(self, settings: Settings, pipeline: Pipeline, report: Callable[[Diagnostic], None]) -> None:
        super().__init__(settings, pipeline, report)
        self._before = _flags(settings.mlir_print_ir_before)
        self._after = _flags(settings.mlir_print_ir_after)
        self._counts: dict[Operation, int] = {}
        narrowed = settings.mlir_print_ir_after_change or settings.mlir_print_ir_after_failure
        self._after_all = settings.mlir_print_ir_after_all or (narrowed and not self._after)

    @contextmanager
    def around_pass(self, step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        settings = self.settings
        if settings.mlir_print_ir_before_all or step.flag in self._before:
            self._dump(f"Before {step.title}", step, op, self._text(op))
        if not self._after_all and step.flag not in self._after:
            yield
            return
        original = self._text(op) if settings.mlir_print_ir_after_change else None
        try:
            yield
        except DiagnosticError:
            # A failed pass may leave invalid ops, which only the generic form can show.
            self._dump(f"After {step.title} Failed", step, op, self._text(op, generic=True))
            raise
        if not settings.mlir_print_ir_after_failure and (text := self._text(op)) != original:
            self._dump(f"After {step.title}", step, op, text)

    def _text(self, op: Operation, generic: bool = False) -> str:
        if self.settings.mlir_print_ir_module_scope:
            *_, op = op, *op.ancestors()
        options = self.settings.print_options
        options = options._replace(
            generic=options.generic or generic, local_scope=options.local_scope or bool(op.block)
        )
        return print_op(op, options)

    def _dump(self, moment: str, step: Step, op: Operation, text: str) -> None:
        subject = ""
        if self.settings.mlir_print_ir_module_scope:
            symbol = ": @" + str(op.attrs["sym_name"]).strip('"') if "sym_name" in op.attrs else ""
            subject = f" ('{op.name}' operation{symbol})"
        dump = f"// -----// IR Dump {moment} ({step.flag}){subject} //----- //\n{text}\n\n"
        if folder := self.settings.mlir_print_ir_tree_dir:
            replace_files({self._path_in(folder, step, op): text_writer([dump])})
        else:
            write_stderr(dump)

    def _path_in(self, folder: str, step: Step, op: Operation) -> str:
        """Folders nest as the ops do. A file's name counts the dumps of each op on the way."""
        self._counts[op] = self._counts.get(op, -1) + 1
        chain = [op, *op.ancestors()][::-1]
        folder = os.path.join(folder, *map(_folder_name, chain))
        with suppress(OSError):  # Writing the file says what is wrong.
            os.makedirs(folder, exist_ok=True)
        counts = "_".join(str(self._counts.setdefault(outer, 0)) for outer in chain)
        return os.path.join(folder, f"{counts}_{step.flag}.mlir")


def _folder_name(op: Operation) -> str:
    symbol = name.value if isinstance(name := op.attrs.get("sym_name"), StringAttr) else "no-symbol-name"
    return re.sub(r"[/\\\0]", "_", f"{op.name.replace('.', '_')}_{symbol}")
