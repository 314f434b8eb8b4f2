"""The inliner, which runs pipelines of its own on the functions that it visits."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import CallLike, FunctionLike, SymbolTable
from mlopt.ir import Operation
from mlopt.passes.base import Check, Help, Pass, PassContext
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline
from mlopt.transforms.inline import InlinePolicy, inline_calls

_ALWAYS = 2**32 - 1
Unsigned = Check(f"between 0 and {_ALWAYS}", lambda value: 0 <= value <= _ALWAYS)


@dataclass(frozen=True, kw_only=True)
class Inliner(Pass):
    """Replace calls by the bodies of their callees, and erase the private functions that have no use."""

    default_pipeline: Annotated[str, Help("passes to run on each function before and after inlining")] = "canonicalize"
    inlining_threshold: Annotated[
        int, Unsigned, Help("leave a call whose callee has more than this percentage of the caller's ops")
    ] = _ALWAYS
    max_iterations: Annotated[int, Unsigned, Help("most rounds of simplifying and inlining on one function")] = 4
    op_pipelines: Annotated[str, Help("passes for one kind of function instead, as in func.func(cse)")] = ""

    def __post_init__(self) -> None:
        self._pipelines()  # A slip in one is reported before any input is read.

    def run(self, op: Operation, context: PassContext) -> None:
        if not isinstance(op, SymbolTable):
            raise op.error(" was scheduled to run under the inliner, but does not define a symbol table")
        pipelines, threshold = self._pipelines(), _Threshold(self.inlining_threshold)

        def simplify(function: FunctionLike) -> None:
            run_pipeline(pipelines.get(function.name, pipelines["any"]), function, verify_each=False)
            threshold.sizes.pop(function, None)

        policy = InlinePolicy(threshold.accepts, simplify, self.max_iterations)
        context.statistics["num-inlined"] += inline_calls(op, policy)

    def _pipelines(self) -> dict[str, Pipeline]:
        default, listed = Pipeline("any", []), Pipeline("any", [])
        default.extend(self.default_pipeline)
        listed.extend(self.op_pipelines)
        pipelines = {step.anchor: step for step in listed.steps if isinstance(step, Pipeline)}
        if not all(isinstance(step, Pipeline) for step in listed.steps):
            raise DiagnosticError("option 'op-pipelines' of 'inline' must name an op, as in 'func.func(cse)'")
        return {"any": default, **pipelines}


class _Threshold:
    """Keeps count of each function's ops as it grows."""

    def __init__(self, percentage: int) -> None:
        self.percentage = percentage
        self.sizes: dict[FunctionLike, int] = {}

    def accepts(self, call: CallLike, callee: FunctionLike) -> bool:
        if self.percentage in (0, _ALWAYS):
            return self.percentage == _ALWAYS
        caller = call.enclosing(FunctionLike)
        assert caller
        if self._size(callee) * 100 // self._size(caller) > self.percentage:
            return False
        # The call goes, and so does the return of a body that needs no branch.
        self.sizes[caller] += self._size(callee) - 1 - (len(callee.code.blocks) == 1)
        return True

    def _size(self, function: FunctionLike) -> int:
        if function not in self.sizes:
            self.sizes[function] = len(function.code.walk())
        return self.sizes[function]
