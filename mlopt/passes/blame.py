"""Finding the first pass that changes what a module means."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlopt.diagnostics import DiagnosticError
from mlopt.interp.equivalence import Baseline, Mismatch
from mlopt.ir import Operation
from mlopt.passes.base import PassContext
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline, Step


def require_same_meaning(baseline: Baseline, original: Operation, pipeline: Pipeline, result: Operation) -> None:
    """`result` is what `pipeline` made of a copy of `original`.

    Only the end is compared at first. On a difference the passes run again, with a comparison after each.
    """
    try:
        baseline.compare(result)
    except Mismatch as mismatch:
        raise _blame(baseline, original.clone(), pipeline, mismatch) from None


def _blame(baseline: Baseline, module: Operation, pipeline: Pipeline, final: Mismatch) -> DiagnosticError:
    steps = pipeline.all_steps
    culprit = "the pipeline"

    @contextmanager
    def comparing(step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        nonlocal culprit
        yield
        place = f" (pass {steps.index(step) + 1} of {len(steps)})" if steps[1:] else ""
        culprit = f"--{step.flag}{place}"
        baseline.compare(module, only=final.key)

    try:
        run_pipeline(pipeline, module, [comparing])
    except Mismatch as first:
        return first.error(culprit)
    return final.error("the pipeline")
