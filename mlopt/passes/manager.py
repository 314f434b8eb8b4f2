"""Runs a pipeline."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice

from mlopt.analysis.manager import Analyses
from mlopt.diagnostics import Diagnostic, DiagnosticError
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ir import Operation
from mlopt.ir.changes import CLOCK, REPEATED
from mlopt.ods.registry import PLUGINS
from mlopt.passes.base import PassContext, Rehearsal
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
    pipeline: Pipeline,
    op: Operation,
    instruments: Sequence[Instrument] = (),
    verify_each: bool = True,
    skips_rehearsed: bool = False,
) -> None:
    """`op` must be valid: after each pass, only what has changed is verified.

    With `skips_rehearsed`, the result of a `Rehearsal` stands for its passes. No instrument sees those, and every op
    inside `op` is then a new one.
    """
    if pipeline.anchor not in ("any", op.name):
        raise op.loc.error(f"can't run '{pipeline.anchor}' pass manager on '{op.name}' op")
    if pipeline.steps and not isinstance(op, IsolatedFromAbove) and op.parent is None:
        raise op.error("trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'")
    for step in pipeline.own_steps:
        if step.configured.anchor not in (None, op.name):
            raise op.error(f"trying to schedule pass '{step.title}' on an unsupported operation")
    _Manager(instruments, verify_each, skips_rehearsed).run(pipeline, op, CLOCK.tick())


def run_steps(passes: str, module: Operation) -> list[Diagnostic]:
    """Run the passes of `a,b{x=1}` as the steps of another pass, which is verified and reported on as a whole.

    Returns what they would have reported.
    """
    return run_collecting(_pipeline_of(passes, module), module, verify_each=False)


def run_collecting(pipeline: Pipeline, root: Operation, verify_each: bool) -> list[Diagnostic]:
    """Like `run_pipeline`. Returns the passes' warnings and remarks."""
    reported: list[Diagnostic] = []

    @contextmanager
    def collect(step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        yield
        reported.extend(context.diagnostics)

    run_pipeline(pipeline, root, [collect], verify_each)
    return reported


def _pipeline_of(passes: str, module: Operation) -> Pipeline:
    pipeline = Pipeline(module.name, [])
    pipeline.extend(passes)
    return pipeline


class _Manager:
    def __init__(self, instruments: Sequence[Instrument], verify_each: bool, skips_rehearsed: bool) -> None:
        self._instruments = instruments
        self._verify_each = verify_each
        self._skips_rehearsed = skips_rehearsed
        self._analyses = Analyses()

    def run(self, pipeline: Pipeline, op: Operation, valid_at: int) -> None:
        """A nested pipeline verifies only its own ops, so it leaves `op` to be verified with the next pass."""
        pending = deque(pipeline.steps)
        while pending:
            if isinstance(step := pending.popleft(), Pipeline):
                self._run_nested(step, op, valid_at)
            else:
                context = PassContext(analyses=self._analyses)
                with ExitStack() as stack:
                    for instrument in self._instruments:
                        stack.enter_context(instrument(step, op, context))
                    self._run_pass(step, op, context, valid_at)
                if context.rehearsal and self._skips_rehearsed and op.parent is None:
                    self._skip(context.rehearsal, pending, op)
                valid_at = CLOCK.tick()
            self._analyses.drop_outer(op)
            if op.parent is None:
                self._analyses.drop_stale()

    def _skip(self, rehearsal: Rehearsal, pending: deque[Step | Pipeline], op: Operation) -> None:
        """If the result is not valid, the passes run after all, so that the error names the one at fault."""
        steps, result = _pipeline_of(rehearsal.passes, op).steps, rehearsal.result
        if list(map(str, steps)) != list(map(str, islice(pending, len(steps)))):
            return
        if self._verify_each and not _is_valid(result):
            return
        for _ in steps:
            pending.popleft()
        op.attrs = result.attrs
        for region, new in zip(op.regions, result.regions, strict=True):
            region.take()
            for block in new.take().blocks:
                region.add(block)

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
                _verify_after(step, op, REPEATED if PLUGINS else valid_at)
        except (DiagnosticError, MemoryError):
            raise
        except Exception as error:
            raise PassCrashError(step, op) from error


def _is_valid(op: Operation) -> bool:
    try:
        verify(op)
    except DiagnosticError:
        return False
    return True


def _verify_after(step: Step, op: Operation, valid_at: int) -> None:
    try:
        verify(op, valid_at)
    except DiagnosticError as error:
        raise error.hint(f"the IR was valid before --{step.flag}") from None
