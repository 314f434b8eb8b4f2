"""How a flag adds work to a run.

Declare the flag in `Settings`, subclass `Extension` in a module of this package, and list both in
`EXTENSIONS`. The module loads only in runs that give one of its flags.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module

from mlopt.cli.saving import Writer
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic
from mlopt.ir import Operation
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step

EXTENSIONS = {
    "roundtrip:RoundTrip": ["verify_roundtrip"],
    "reproducers:RunReproducer": ["run_reproducer"],
    "reproducers:WriteReproducer": ["mlir_generate_reproducer", "mlir_pass_pipeline_crash_reproducer"],
    "dumps:Dumps": [
        "mlir_print_ir_before",
        "mlir_print_ir_before_all",
        "mlir_print_ir_after",
        "mlir_print_ir_after_all",
        "mlir_print_ir_after_change",
        "mlir_print_ir_after_failure",
    ],
    "statistics:Statistics": ["mlir_pass_statistics"],
    "run_verification:VerifySemantics": ["verify_semantics"],
    "reports.explanation:ExplainCopies": ["explain_copies"],
    "reports.memory:MemoryReport": ["memory_report", "memory_report_baseline"],
    "run:Run": ["run", "run_inputs", "run_outputs"],
    "emit_c:EmitC": ["emit_c"],
    "timing:Timing": ["mlir_timing"],
}
"""Each `module:Class`, with the settings that turn it on. Hooks run in this order."""


class Extension:
    """One object serves all chunks of the input. A hook fails the chunk by raising `DiagnosticError`."""

    def __init__(self, settings: Settings, pipeline: Pipeline, report: Callable[[Diagnostic], None]) -> None:
        self.settings = settings
        self.pipeline = pipeline
        self.report = report

    @property
    def flag(self) -> str:
        """The flag that turned it on."""
        names = next(names for path, names in EXTENSIONS.items() if path.endswith(f":{type(self).__name__}"))
        return "--" + next(name for name in names if getattr(self.settings, name)).replace("_", "-")

    @property
    def watches_passes(self) -> bool:
        return type(self).around_pass is not Extension.around_pass

    def start(self) -> None:
        """Runs once, before the input is read."""

    def around_stage(self, name: str) -> AbstractContextManager[object]:
        """Wraps the work other than passes: `Parser` and `Output`."""
        return nullcontext()

    def before_passes(self, module: Operation) -> None:
        """Sees the verified input."""

    def around_pass(self, step: Step, op: Operation, context: PassContext) -> AbstractContextManager[object]:
        """Wraps each run of a pass on an op, with its verification."""
        return nullcontext()

    def after_passes(self, module: Operation) -> str | None:
        """Sees the result. Text that it returns is the output, in place of the IR."""
        return None

    def finish(self) -> None:
        """Runs once, after the last chunk, even if some failed."""

    def files(self) -> dict[str, Writer]:
        """What to write, by path, if nothing has failed. These files change with the output or not at all."""
        return {}


def extensions_for(settings: Settings) -> list[type[Extension]]:
    wanted = [path for path, names in EXTENSIONS.items() if any(getattr(settings, name) for name in names)]
    return [getattr(import_module(f"mlopt.cli.{module}"), name) for module, name in (p.split(":") for p in wanted)]
