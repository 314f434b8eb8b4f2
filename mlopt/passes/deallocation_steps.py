"""The steps of `--buffer-deallocation-pipeline` as passes of their own, and MLIR 19's way to free buffers."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.analysis.call_graph import CallGraph
from mlopt.dialects.bufferization.ops import CloneOp, DeallocOp
from mlopt.dialects.func.ops import CallOp
from mlopt.ir import Operation
from mlopt.memory.deallocation.classic import free_by_liveness
from mlopt.memory.deallocation.existing_frees import take_over_frees
from mlopt.memory.deallocation.functions import definitions_in
from mlopt.memory.deallocation.lowering import lower_clone, lower_deallocs
from mlopt.memory.deallocation.ownership import flag_passers, insert_deallocs
from mlopt.memory.deallocation.pipeline import expand_reallocs
from mlopt.memory.deallocation.simplification import simplify_deallocs
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.passes.deallocation import DynamicOwnership


@dataclass(frozen=True, kw_only=True)
class OwnershipBasedBufferDeallocation(Pass):
    """End each block with a bufferization.dealloc of the buffers that it owns."""

    private_function_dynamic_ownership: DynamicOwnership = False

    def run(self, op: Operation, context: PassContext) -> None:
        is_dynamic = self.private_function_dynamic_ownership
        flagged = flag_passers(op, context.analyses.get(CallGraph, op)) if is_dynamic else set()
        kept = take_over_frees(op, context.analyses, calls_allocate=not is_dynamic)
        for function in definitions_in(op):
            insert_deallocs(function, flagged, kept)


class BufferDeallocation(Pass):
    """Free each buffer after its last use, cloning it where control flow merges (MLIR 19's pass)."""

    def run(self, op: Operation, context: PassContext) -> None:
        analyses = context.analyses
        expand_reallocs(op)
        # Under this scheme a function that is only declared lends the buffers that it returns.
        graph = analyses.get(CallGraph, op)
        lent = [result for call in op.find_all(CallOp) if not graph.definition(call) for result in call.results]
        kept = take_over_frees(op, analyses, calls_allocate=False, trusts=False)
        if not free_by_liveness(op, analyses, kept):
            # Static owners are not enough, so all functions alike get ownership flags.
            kept.update(lent)
            for function in definitions_in(op):
                insert_deallocs(function, set(), kept)
            simplify_deallocs(op, analyses)
            lower_deallocs(op, op.find_all(DeallocOp))


class BufferDeallocationSimplification(Pass):
    """Remove the alias checks of bufferization.dealloc whose outcome is known."""

    def run(self, op: Operation, context: PassContext) -> None:
        simplify_deallocs(op, context.analyses)


class LowerDeallocations(Pass):
    """Lower bufferization.dealloc to alias checks and memref.dealloc."""

    def run(self, op: Operation, context: PassContext) -> None:
        lower_deallocs(op, op.find_all(DeallocOp))


class ConvertBufferizationToMemRef(Pass):
    """Lower bufferization.clone and bufferization.dealloc to the memref dialect."""

    def run(self, op: Operation, context: PassContext) -> None:
        for clone in op.find_all(CloneOp):
            lower_clone(clone)
        lower_deallocs(op, op.find_all(DeallocOp))


@dataclass(frozen=True, kw_only=True)
class ExpandRealloc(Pass):
    """Spell out memref.realloc as a conditional allocation, copy and free."""

    emit_deallocs: Annotated[bool, Help("free the old buffer; turn off if deallocation runs later")] = True

    def run(self, op: Operation, context: PassContext) -> None:
        expand_reallocs(op, self.emit_deallocs)
