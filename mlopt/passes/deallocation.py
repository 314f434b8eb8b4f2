"""The passes that free buffers in a usual pipeline."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.ir import Operation
from mlopt.memory.deallocation.early_frees import free_after_last_use
from mlopt.memory.deallocation.pipeline import deallocate
from mlopt.passes.base import Help, Pass, PassContext

DynamicOwnership = Annotated[bool, Help("let private functions return an ownership flag with each buffer, not a copy")]


@dataclass(frozen=True, kw_only=True)
class BufferDeallocationPipeline(Pass):
    """Free every buffer exactly once, with memref.dealloc."""

    private_function_dynamic_ownership: DynamicOwnership = False
    fewer_checks: Annotated[bool, Help("compare no addresses where ownership shows that buffers are apart")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        deallocate(op, context.analyses, self.private_function_dynamic_ownership, self.fewer_checks)


class OptimizeAllocationLiveness(Pass):
    """Free each buffer right after its last use."""

    meant_for = "func.func"

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-moved"] += free_after_last_use(op, context.analyses)
