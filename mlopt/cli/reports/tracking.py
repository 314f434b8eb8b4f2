"""Sees to it that every copy has a reason, even one that the input had or that a plug-in's pass made."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlopt.cli.extensions import Extension
from mlopt.interfaces.copy_reasons import CopyReason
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
