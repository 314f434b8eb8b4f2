"""`--emit-c`."""

import re
from dataclasses import fields
from os.path import realpath
from pathlib import Path
from typing import Any

from mlopt.cli.extensions import Extension
from mlopt.cli.saving import Writer
from mlopt.diagnostics import DiagnosticError
from mlopt.emit.program import Program
from mlopt.ir import Operation
from mlopt.passes.options import spell_options
from mlopt.passes.pipeline import Step
from mlopt.passes.plan_memory import PlanMemory
from mlopt.passes.prepare_for_c import PrepareForC

_SUFFIXES = (".c", ".cc", ".cpp")
_NOT_INCLUDABLE = re.compile(r"""["\\]|\?\?""")


class EmitC(Extension):
    def start(self) -> None:
        settings = self.settings
        self._source = source = Path(settings.emit_c or "")
        if source.suffix not in _SUFFIXES:
            raise DiagnosticError(f"the name of the C file '{settings.emit_c}' must end in .c, .cc or .cpp")
        if _NOT_INCLUDABLE.search(source.stem) or not source.stem.isprintable():
            raise DiagnosticError(f"C cannot include a header that is named after {source.name!r}")
        self._header = source.with_suffix(".h")
        if {*map(realpath, (source, self._header))} & {*map(realpath, (settings.input, settings.output))}:
            raise DiagnosticError(f"'{source}' or its header would overwrite the input or the output")
        if settings.split_input_file:
            raise DiagnosticError("--emit-c writes one program, so it cannot be used with --split-input-file")
        if settings.run or settings.run_inputs or settings.run_outputs:
            raise DiagnosticError("--emit-c gives each function an arena argument, so it cannot be used with --run")
        options, steps = spell_options(self._continuation()), self.pipeline.steps
        if steps and isinstance(steps[-1], Step) and isinstance(steps[-1].configured, PlanMemory):
            steps.pop()  # One plan for all buffers is smaller than two, and shows which buffers are apart.
        self.pipeline.add("prepare-for-c", options)

    def _continuation(self) -> PrepareForC:
        """What the user asked of the passes before holds for the rest of the way too."""
        given: dict[str, Any] = {
            option.name: value
            for step in self.pipeline.all_steps
            for option in fields(PrepareForC)
            if (value := getattr(step.configured, option.name, option.default)) != option.default
            and (option.name, value) != ("alignment", 0)  # To the passes that take it, this means none.
        }
        return PrepareForC(**given)

    def after_passes(self, module: Operation) -> str | None:
        """The IR, with all its weights, is printed only to a file that `-o` names."""
        self._program = Program(module, self._source.stem)
        return "" if self.settings.output == "-" else None

    def files(self) -> dict[str, Writer]:
        if not hasattr(self, "_program"):  # The errors were expected, under --verify-diagnostics.
            return {}
        return {
            str(self._source): lambda file: file.writelines(self._program.source()),
            str(self._header): lambda file: file.writelines(self._program.header()),
        }
