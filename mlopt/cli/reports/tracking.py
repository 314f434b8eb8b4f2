"""Sees to it that every copy has a reason, even one that the input had or that a plug-in's pass made."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlopt.cli.extensions import Extension
from mlopt.interfaces.bufferization.reasons import CopyReason
from mlopt.ir import Operation
from mlopt.memory.reports.copies import explain_the_rest
from mlopt.passes.base import PassContext
from mlopt.passes.pipeline import Step


class CopyTracking(Extension):
    def before_passes(self, module: Operation) -> None:
        explain_the_rest(module, CopyReason("the input already has this copy"))

    @contextmanager
    def around_pass(self, step: Step, op: Operation, context: PassContext) -> Iterator[None]:
        yield
        explain_the_rest(op, CopyReason(f"--{step.flag} made this copy and gave no reason"))

    def remedy_for(self, cause: CopyReason) -> str | None:
        """A pass that has had its turn is not suggested."""
        has_run = any(isinstance(step, Step) and step.flag == cause.cure for _, step in self.pipeline.outline())
        return f"{cause.remedy}; try --{cause.cure}" if cause.cure and not has_run else cause.remedy
