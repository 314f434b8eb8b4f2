"""Reproducers: files that hold IR and, as an external resource, the pipeline to run on it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from mlopt.cli.extensions import Extension
from mlopt.cli.files import text_writer
from mlopt.cli.saving import Writer, replace_files
from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Operation
from mlopt.ir.strings import quote
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step, parse_pipeline
from mlopt.syntax import PrintOptions, print_pieces
from mlopt.syntax.resources import FileRoot

_OWNER = "mlir_reproducer"


class RunReproducer(Extension):
    """`--run-reproducer`."""

    def start(self) -> None:
        self._given = len(self.pipeline.steps)
        self._stored = 0

    def before_passes(self, module: Operation) -> None:
        """The stored steps replace those of the last chunk, ahead of the ones that `--emit-c` ends with."""
        steps = self._stored_steps(module)
        self.pipeline.steps[self._given : self._given + self._stored] = steps
        self._stored = len(steps)

    def _stored_steps(self, module: Operation) -> list[Step | Pipeline]:
        if not isinstance(module, FileRoot) or "pipeline" not in module.external_resources.get(_OWNER, {}):
            return []
        resources = dict(module.external_resources)
        quoted, module.external_resources = resources.pop(_OWNER)["pipeline"], resources
        text = re.sub(rb"\\(\\|..)", lambda it: b"\\" if it[1] == b"\\" else bytes([int(it[1], 16)]), quoted.encode())
        return parse_pipeline(text[1:-1].decode(errors="surrogateescape")).steps


class WriteReproducer(Extension):
    """`--mlir-generate-reproducer`, and `--mlir-pass-pipeline-crash-reproducer` for a run in which a pass fails."""

    def before_passes(self, module: Operation) -> None:
        self._root = module
        self._writer = self._reproducer(self.pipeline)

    @contextmanager
    def around_pass(self, step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        path, writer = self.settings.mlir_pass_pipeline_crash_reproducer, self._writer
        if path and self.settings.mlir_pass_pipeline_local_reproducer:
            alone = Pipeline(op.name, [step])
            for outer in op.ancestors():
                alone = Pipeline(outer.name, [alone])
            writer = self._reproducer(alone)
        try:
            yield
        except Exception as error:
            if path:
                replace_files({path: writer})
                if isinstance(error, DiagnosticError):
                    error.hint(f"reproducer generated at `{path}`")
            raise

    def files(self) -> dict[str, Writer]:
        path = self.settings.mlir_generate_reproducer
        return {path: self._writer} if path and hasattr(self, "_writer") else {}

    def _reproducer(self, pipeline: Pipeline) -> Writer:
        root = self._root
        if not isinstance(root, FileRoot):
            raise root.loc.error("a reproducer needs a module as its top-level op")
        entries = {
            "pipeline": quote(re.sub(r"\n *", "", str(pipeline))),
            "disable_threading": json.dumps(self.settings.mlir_disable_threading),
            "verify_each": json.dumps(self.settings.verify_each),
        }
        own = root.external_resources
        root.external_resources = {**own, _OWNER: entries}
        pieces = print_pieces(root, PrintOptions(debuginfo=self.settings.mlir_print_debuginfo))
        root.external_resources = own
        return text_writer(pieces)
