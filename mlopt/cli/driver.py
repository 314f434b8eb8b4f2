"""One run: each chunk of the input is parsed, verified, transformed and printed."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING

from mlopt.cli.extensions import extensions_for
from mlopt.cli.files import read_input, split_source, text_writer, write_stderr, write_stdout
from mlopt.cli.rendering import show_diagnostic
from mlopt.cli.saving import replace_files
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic, DiagnosticError, Source
from mlopt.ir import Operation
from mlopt.ir.changes import PARSED
from mlopt.passes.base import PassContext
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline, Step
from mlopt.progress import activity
from mlopt.syntax import parse_source, print_pieces
from mlopt.syntax.pieces import Piece
from mlopt.verifier import verify

if TYPE_CHECKING:
    from mlopt.cli.expectations import Expectations

_HIDDEN = {"errors": ("warning", "remark"), "warnings": ("remark",), "remarks": ()}
"""The severities that each verbosity level leaves out."""


class Status(IntEnum):
    SUCCESS = 0
    ERROR = 1
    INTERNAL_ERROR = 2


class Driver:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.status = Status.SUCCESS
        self._held: list[Diagnostic] | None = None
        """Under `--verify-diagnostics`, the chunk's diagnostics so far."""
        self._root: Operation | None = None
        self._expectations: Expectations | None = None
        self._hidden = {*_HIDDEN[settings.mlir_diagnostic_verbosity_level]}
        if settings.mlir_disable_diagnostic_notes:
            self._hidden.add("note")

    def report(self, diagnostic: Diagnostic) -> None:
        if self._held is not None:
            self._held.append(diagnostic)
            return
        if self._root and self.settings.mlir_print_op_on_diagnostic and not self.settings.verify_diagnostics:
            from mlopt.cli.subjects import with_current_op

            diagnostic = with_current_op(diagnostic, self._root)
        if diagnostic.severity not in self._hidden:
            show_diagnostic(diagnostic)
        if diagnostic.severity == "error":
            self.status = max(self.status, Status.ERROR)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns whatever goes wrong inside into diagnostics and an exit status."""
        try:
            yield
        except DiagnosticError as error:
            for diagnostic in error.diagnostics:
                self.report(diagnostic)
        except MemoryError:
            self.report(Diagnostic("error", "out of memory"))
        except Exception as error:
            from mlopt.cli.crashes import describe_crash
            from mlopt.ods.plugins import plugin_at_fault

            plugin = plugin_at_fault(error)
            show_diagnostic(describe_crash(error, plugin, self.settings.mlir_print_stacktrace_on_diagnostic))
            self.status = max(self.status, Status.ERROR if plugin else Status.INTERNAL_ERROR)

    def run(self, pipeline: Pipeline) -> None:
        settings = self.settings
        self._extensions = [extension(settings, pipeline, self.report) for extension in extensions_for(settings)]
        for extension in self._extensions:
            extension.start()
        if settings.dump_pass_pipeline:
            write_stderr(f"Pass Manager with {len(pipeline.steps)} passes:\n{pipeline}\n\n")
        source, marker = read_input(settings.input), settings.split_input_file
        outputs: list[Piece] = []
        for index, chunk in enumerate(split_source(source, marker) if marker else [source]):
            if index:
                outputs.append(f"{settings.output_split_marker}\n")
            with self.reporting(), self._checking_diagnostics(chunk), self.reporting():
                outputs += self._process(chunk, pipeline)
        for extension in self._extensions:
            extension.finish()
        if self.status is Status.SUCCESS:
            files = {path: write for extension in self._extensions for path, write in extension.files().items()}
            replace_files({**files, settings.output: text_writer(outputs)})
        elif settings.output == "-":
            # The chunks that worked still reach standard output, but a file is never left half right.
            write_stdout(*outputs)

    def _process(self, chunk: Source, pipeline: Pipeline) -> Sequence[Piece]:
        settings, extensions = self.settings, self._extensions
        with self._stage("Parser"), activity("parsing"):
            module = self._parse(chunk)
            try:
                verify(module, PARSED)
            except DiagnosticError:
                if pipeline.steps or not settings.mlir_very_unsafe_disable_verifier_on_parsing:
                    raise
                return [*print_pieces(module, settings.print_options._replace(generic=True)), "\n"]
        for extension in extensions:
            with activity(extension.flag):
                extension.before_passes(module)
        instruments = [*(extension.around_pass for extension in extensions), self._relay_diagnostics, _announce]
        if not settings.pass_pipeline:
            pipeline = pipeline.rooted_at(module.name)
        is_watched = any(extension.watches_passes for extension in extensions)
        run_pipeline(pipeline, module, instruments, settings.verify_each, skips_rehearsed=not is_watched)
        if texts := list(self._after_passes(module)):
            return texts
        with self._stage("Output"), activity("printing"):
            if pipeline.steps and not settings.verify_each:
                verify(module)  # Custom forms can only print valid ops.
            if settings.output_version:
                from mlopt.syntax.versions.writing import for_release

                module = for_release(module, settings.output_version, settings.mlir_print_op_generic)
            return [*print_pieces(module, settings.print_options), "\n"]

    def _after_passes(self, module: Operation) -> Iterator[str]:
        for extension in self._extensions:
            with activity(extension.flag):
                text = extension.after_passes(module)
            if text is not None:
                yield text

    def _parse(self, chunk: Source) -> Operation:
        settings, self._root = self.settings, None
        self._root = root = parse_source(
            chunk, settings.allow_unregistered_dialect, not settings.no_implicit_module, settings.input_version
        )
        if self._expectations:
            self._expectations.note_locations(root)
        return root

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        with ExitStack() as stack:
            for extension in self._extensions:
                stack.enter_context(extension.around_stage(name))
            yield

    @contextmanager
    def _relay_diagnostics(self, step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        try:
            yield
        finally:
            for diagnostic in context.diagnostics:
                self.report(diagnostic)

    @contextmanager
    def _checking_diagnostics(self, chunk: Source) -> Iterator[None]:
        if not self.settings.verify_diagnostics:
            yield
            return
        from mlopt.cli.expectations import Expectations

        only_expected = self.settings.verify_diagnostics == "only-expected"
        self._expectations = expectations = Expectations(chunk, only_expected)
        self._held = held = list[Diagnostic]()
        yield
        self._held = None
        for mismatch in expectations.mismatches(held):
            self.report(mismatch)


def _announce(step: Step, op: Operation, context: PassContext) -> AbstractContextManager[None]:
    return activity(f"--{step.flag}")
