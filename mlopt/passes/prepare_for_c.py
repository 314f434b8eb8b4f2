"""`--prepare-for-c`, the pass that `--emit-c` ends its pipeline with."""

from dataclasses import dataclass

from mlopt.emit.prepare import allocate_results, public_functions, simplify_for_one_thread
from mlopt.interfaces import CallLike
from mlopt.ir import Operation, TensorType, VectorType
from mlopt.passes.base import Pass, PassContext
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline

# The pattern that is left out makes allocations with layouts, which no arena takes.
_CANONICALIZE = "canonicalize{disable-patterns=SimplifyCastedAlloc}"


@dataclass(frozen=True, kw_only=True)
class PrepareForC(Pass):
    """Inline, bufferize and plan, as far as that is still to do, until each public function needs only its arena."""

    anchor = "builtin.module"

    def run(self, op: Operation, context: PassContext) -> None:
        def run(passes: str) -> None:
            pipeline = Pipeline(op.name, [])
            pipeline.extend(passes)
            run_pipeline(pipeline, op, verify_each=False)

        if _has(op, TensorType):
            run("lower-front-ends")
        if _has(op, VectorType):
            from mlopt.emit.vectors import vectors_to_tensors

            run("lower-affine")
            vectors_to_tensors(op)
        if op.find_all(CallLike):
            run("inline{default-pipeline=cse}")
        if _has(op, TensorType):
            run("bufferize-pipeline")
        run("expand-realloc{emit-deallocs=false},convert-bufferization-to-memref")
        if op.find_all(CallLike):
            run("buffer-results-to-out-params{hoist-static-allocs}")
        simplify_for_one_thread(op)
        run(f"lower-affine,{_CANONICALIZE}")
        for function in public_functions(op):
            allocate_results(function)
        run("plan-memory{arena-argument}")


def _has(root: Operation, kind: type[TensorType | VectorType]) -> bool:
    """Whether any value is of this kind."""
    for op in root.walk():
        arguments = (argument for region in op.regions for block in region.blocks for argument in block.args)
        if any(isinstance(value.type, kind) for value in (*op.results, *arguments)):
            return True
    return False
