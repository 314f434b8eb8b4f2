"""The passes that decide where buffers are allocated."""

from dataclasses import asdict, dataclass
from typing import Annotated

from mlopt.ir import Operation
from mlopt.memory.placement.hoisting import hoist_out_of_loops, hoist_to_dominators
from mlopt.memory.placement.out_params import OutParamOptions, results_to_out_params
from mlopt.memory.placement.stack import promote_to_stack
from mlopt.passes.base import Check, Help, Pass, PassContext

NonNegative = Check("zero or more", lambda value: value >= 0)


class BufferHoisting(Pass):
    """Move allocations up to the block that dominates all their aliases."""

    meant_for = "func.func"

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-hoisted"] += hoist_to_dominators(op, context.analyses)


@dataclass(frozen=True, kw_only=True)
class BufferLoopHoisting(Pass):
    """Move allocations out of the sequential loops whose trips can share them."""

    meant_for = "func.func"

    prove_sizes: Annotated[bool, Help("keep a size that may be negative inside a loop that may not run")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-hoisted"] += hoist_out_of_loops(op, context.analyses, self.prove_sizes)


@dataclass(frozen=True, kw_only=True)
class PromoteBuffersToStack(Pass):
    """Allocate small buffers that do not escape on the stack."""

    meant_for = "func.func"

    max_alloc_size_in_bytes: Annotated[int, NonNegative, Help("largest buffer to promote")] = 1024
    max_rank_of_allocated_memref: Annotated[
        int, NonNegative, Help("highest rank to promote, for a buffer whose sizes come from memref.rank")
    ] = 1

    def run(self, op: Operation, context: PassContext) -> None:
        promoted = promote_to_stack(
            op, context.analyses, self.max_alloc_size_in_bytes, self.max_rank_of_allocated_memref
        )
        context.statistics["num-promoted"] += promoted


@dataclass(frozen=True, kw_only=True)
class BufferResultsToOutParams(Pass):
    """Make callers allocate the buffers that functions return, and pass them in."""

    anchor = "builtin.module"
    goes_before = "buffer-deallocation-pipeline"  # Nothing else would free a result that is copied.

    add_result_attr: Annotated[bool, Help("mark each new parameter with bufferize.result")] = False
    hoist_static_allocs: Annotated[bool, Help("compute a statically shaped result right in its parameter")] = False
    hoist_dynamic_allocs: Annotated[bool, Help("the same for a result whose sizes are arguments")] = False
    modify_public_functions: Annotated[bool, Help("change public functions too")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        results_to_out_params(op, OutParamOptions(**asdict(self)))
