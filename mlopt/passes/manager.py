"""Runs a pipeline."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack

from mlopt.analysis.manager import Analyses
from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ir import Operation
from mlopt.ir.changes import CLOCK
from mlopt.ods.registry import PLUGINS
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step
from mlopt.verifier import verify

Instrument = Callable[[Step, Operation, PassContext], AbstractContextManager[object]]
"""Wraps each run of a pass, verification included: to time it, print the IR, or collect what it reports."""


class PassCrashError(Exception):
    """A fault in a pass rather than in its input. The original exception is the cause."""

    def __init__(self, step: Step, op: Operation) -> None:
        super().__init__(f"pass '{step.flag}' crashed")
        self.step = step
        self.op = op


def run_pipeline(
    pipeline: Pipeline, op: Operation, instruments: Sequence[Instrument] = (), verify_each: bool = True
) -> None:
    """`op` must be valid: after each pass, only what has changed is verified."""
    if pipeline.anchor not in ("any", op.name):
        raise op.loc.error(f"can't run '{pipeline.anchor}' pass manager on '{op.name}' op")
    if pipeline.steps and not isinstance(op, IsolatedFromAbove) and op.parent is None:
        raise op.error("trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'")
    for step in pipeline.own_steps:
        if step.configured.anchor not in (None, op.name):
            raise op.error(f"trying to schedule pass '{step.title}' on an unsupported operation")
    _Manager(instruments, verify_each).run(pipeline, op, CLOCK.tick())


def run_steps(passes: str, module: Operation) -> None:
    """Run the passes of `a,b{x=1}` as the steps of another pass, which is verified and reported on as a whole."""
    pipeline = Pipeline(module.name, [])
    pipeline.extend(passes)
    run_pipeline(pipeline, module, verify_each=False)


class _Manager:
    def __init__(self, instruments: Sequence[Instrument], verify_each: bool) -> None:
        self._instruments = instruments
        self._verify_each = verify_each
        self._analyses = Analyses()

    def run(self, pipeline: Pipeline, op: Operation, valid_at: int) -> None:
        """A nested pipeline verifies only its own ops, so it leaves `op` to be verified with the next pass."""
        for step in pipeline.steps:
            if isinstance(step, Pipeline):
                self._run_nested(step, op, valid_at)
            else:
                context = PassContext(analyses=self._analyses)
                with ExitStack() as stack:
                    for instrument in self._instruments:
                        stack.enter_context(instrument(step, op, context))
                    self._run_pass(step, op, context, valid_at)
                    valid_at = CLOCK.tick()
            self._analyses.drop_outer(op)
            if op.parent is None:
                self._analyses.drop_stale()

    def _run_nested(self, pipeline: Pipeline, parent: Operation, valid_at: int) -> None:
        """One op's failure does not stop the others, so a run reports every function at fault."""
        failure = None
        for op in [op for region in parent.regions for op in region.ops()]:
            if pipeline.picks(op):
                try:
                    self.run(pipeline, op, valid_at)
                except DiagnosticError as error:
                    failure = failure.then(error) if failure else error
        if failure:
            raise failure

    def _run_pass(self, step: Step, op: Operation, context: PassContext, valid_at: int) -> None:
        try:
            step.configured.run(op, context)
            if not type(step.configured).__module__.startswith("mlopt."):
                # A plug-in's pass may assign to `attrs` or to a type without saying so.
                for nested in op.walk():
                    nested.mark_changed()
            if self._verify_each:
                # So may a plug-in's patterns and models, inside any pass.
                _verify_after(step, op, 0 if PLUGINS else valid_at)
        except (DiagnosticError, MemoryError):
            raise
        except Exception as error:
            raise PassCrashError(step, op) from error


def _verify_after(step: Step, op: Operation, valid_at: int) -> None:
    try:
        verify(op, valid_at)
    except DiagnosticError as error:
        raise error.hint(f"the IR was valid before --{step.flag}") from None
