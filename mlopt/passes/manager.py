"""Runs a pipeline."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ir import Operation
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Pipeline, Step
from mlopt.verifier import verify

Instrument = Callable[[Step, Operation, PassContext], AbstractContextManager[object]]
"""Wraps each run of a pass, verification included: to time it, print the IR, or collect what it reports."""


def run_pipeline(
    pipeline: Pipeline, op: Operation, instruments: Sequence[Instrument] = (), verify_each: bool = True
) -> None:
    if pipeline.anchor not in ("any", op.name):
        raise op.loc.error(f"can't run '{pipeline.anchor}' pass manager on '{op.name}' op")
    _run(pipeline, op, instruments, verify_each)


def _run(pipeline: Pipeline, op: Operation, instruments: Sequence[Instrument], verify_each: bool) -> None:
    for step in pipeline.steps:
        if isinstance(step, Pipeline):
            for region in op.regions:
                for nested in region.ops():
                    if nested.name == step.anchor or (step.anchor == "any" and isinstance(nested, IsolatedFromAbove)):
                        _run(step, nested, instruments, verify_each)
            continue
        context = PassContext()
        with ExitStack() as stack:
            for instrument in instruments:
                stack.enter_context(instrument(step, op, context))
            step.configured.run(op, context)
            if verify_each:
                _verify_after(step, op)


def _verify_after(step: Step, op: Operation) -> None:
    try:
        verify(op)
    except DiagnosticError as error:
        raise error.hint(f"the IR was valid before --{step.flag}") from None
