"""`--run`: execute a function, and print what it prints in place of the IR."""

from collections.abc import Callable
from os.path import realpath

from mlopt.cli.extensions import Extension
from mlopt.cli.files import write_stdout
from mlopt.cli.run_arrays import outputs_writer, read_inputs
from mlopt.cli.saving import Writer
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic, DiagnosticError
from mlopt.interp import Machine
from mlopt.interp.entry import count_inputs, find_entry, run_entry
from mlopt.interp.machine import DEFAULT_MAX_STEPS
from mlopt.interp.printing import spell_result
from mlopt.ir import Operation
from mlopt.passes.pipeline import Pipeline
from mlopt.progress import activity


class Run(Extension):
    def __init__(self, settings: Settings, pipeline: Pipeline, report: Callable[[Diagnostic], None]) -> None:
        super().__init__(settings, pipeline, report)
        if settings.run is None and (settings.run_outputs or not settings.verify_semantics):
            raise DiagnosticError(f"--run-{'outputs' if settings.run_outputs else 'inputs'} needs --run")
        if settings.run_outputs and realpath(settings.run_outputs) == realpath(settings.output):
            raise DiagnosticError(f"--run-outputs and -o both name '{settings.run_outputs}'")
        self._files: dict[str, Writer] = {}

    def files(self) -> dict[str, Writer]:
        return self._files

    def after_passes(self, module: Operation) -> str | None:
        settings = self.settings
        if settings.run is None:
            return None
        function = find_entry(module, settings.run.removeprefix("@"))
        inputs = read_inputs(settings.run_inputs) if settings.run_inputs else []
        if count_inputs(function) and not settings.run_inputs:
            raise function.loc.error(f"@{settings.run} takes arguments").hint("supply them with --run-inputs=FILE.npz")
        held: list[str] = []
        # Text goes out as it comes where it can, so that it is seen before a fault or a long wait.
        streams = settings.output == "-" and not settings.split_input_file
        output = write_stdout if streams else held.append
        machine = Machine(module, output, settings.max_steps or DEFAULT_MAX_STEPS)
        with activity(lambda: f"@{settings.run}: {machine.steps:,} steps"):
            results = run_entry(machine, function, inputs)
        if settings.run_outputs:
            self._files[settings.run_outputs] = outputs_writer(results)
        else:
            held += [f"{spell_result(result)}\n" for result in results]
        return "".join(held)
