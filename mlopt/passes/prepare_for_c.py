"""`--prepare-for-c`, the pass that `--emit-c` ends its pipeline with."""

from collections.abc import Iterator
from dataclasses import dataclass

from mlopt.diagnostics import Diagnostic
from mlopt.dialects.func.ops import FuncOp
from mlopt.emit.arenas import Arenas
from mlopt.emit.prepare import allocate_results, public_functions, simplify_for_one_thread
from mlopt.emit.slots import give_slots
from mlopt.interfaces import CallLike
from mlopt.ir import Operation, TensorType, VectorType
from mlopt.memory.planning.arenas import plan_memory
from mlopt.passes.base import Pass, PassContext
from mlopt.passes.least_memory import CANONICALIZE, BufferizePipeline, Donation
from mlopt.passes.manager import run_steps
from mlopt.passes.plan_memory import NO_LIMIT, Alignment, ArenaLimit, PackingEffort, dynamic_sizes_warning


@dataclass(frozen=True, kw_only=True)
class PrepareForC(Pass):
    """Inline, bufferize and plan, as far as that is still to do, until each public function needs only its arena."""

    anchor = "builtin.module"
    limits = ("limit",)
    donate_arguments: Donation = False
    alignment: Alignment = 64
    limit: ArenaLimit = NO_LIMIT
    effort: PackingEffort = "normal"

    def covers(self) -> str:
        # `choose-destinations` eliminates empty tensors too.
        return f"{BufferizePipeline().without_frees()},eliminate-empty-tensors"

    def run(self, op: Operation, context: PassContext) -> None:
        self._bufferize(op)
        run_steps("expand-realloc{emit-deallocs=false},convert-bufferization-to-memref,lower-affine", op)
        if op.find_all(CallLike):
            run_steps("buffer-results-to-out-params{hoist-static-allocs}", op)
        simplify_for_one_thread(op)
        run_steps(f"lower-affine,{CANONICALIZE}", op)
        for function in public_functions(op):
            allocate_results(function)
        limit, public = None if self.limit == NO_LIMIT else self.limit, {*public_functions(op)}
        for plan in list(
            plan_memory(op, context.analyses, self.alignment, limit, as_argument=True, effort=self.effort)
        ):
            if plan.function in public and plan.takes_arenas:
                give_slots(plan.function, plan.left)
                context.diagnostics += self._check_limit(plan.function)

    def _bufferize(self, op: Operation) -> None:
        if _has(op, TensorType):
            run_steps(f"lower-front-ends{{donate-arguments={str(self.donate_arguments).lower()}}}", op)
        if _has(op, VectorType):
            from mlopt.emit.vectors import vectors_to_tensors

            run_steps("lower-affine", op)
            vectors_to_tensors(op)
        if op.find_all(CallLike):
            # A caller knows which buffers are apart, and has room for a result of any size.
            for marked in (*op.find_all(CallLike), *op.find_all(FuncOp)):
                marked.attrs.pop("no_inline", None)
                marked.mark_changed()
            run_steps("inline{default-pipeline=cse}", op)
        if _has(op, TensorType):
            run_steps(BufferizePipeline(donate_arguments=self.donate_arguments).without_frees(), op)

    def _check_limit(self, function: FuncOp) -> Iterator[Diagnostic]:
        """The planner has checked its own part. Slots, and arenas that the input had, come on top."""
        arenas = Arenas(function)
        if arenas.dynamic and self.limit != NO_LIMIT:
            yield dynamic_sizes_warning(function, self.limit)
        if NO_LIMIT < self.limit < (size := arenas.size):
            message = f"the arena of @{function.sym_name} needs {size} bytes in C, over the limit of {self.limit}"
            raise function.loc.error(message)


def _has(root: Operation, kind: type[TensorType | VectorType]) -> bool:
    """Whether any value is of this kind."""
    for op in root.walk():
        arguments = (argument for region in op.regions for block in region.blocks for argument in block.args)
        if any(isinstance(value.type, kind) for value in (*op.results, *arguments)):
            return True
    return False
