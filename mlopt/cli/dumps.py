"""The `--mlir-print-ir-*` flags: the IR around passes, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mlopt.cli.extensions import Extension
from mlopt.cli.files import write_stderr
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic, DiagnosticError
from mlopt.ir import Operation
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
        write_stderr(f"// -----// IR Dump {moment} ({step.flag}){subject} //----- //\n{text}\n\n")
