"""The functions that deallocation works on, and what it asks of their ops."""

from collections.abc import Iterator, Sequence

from mlopt.analysis.aliases import buffers_among, freed_by
from mlopt.analysis.graphs import postorder
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.dialects.cf import ops as cf
from mlopt.interfaces import CallLike, FunctionLike, HasEffects, IsolatedFromAbove, RegionBranch
from mlopt.ir import Operation, Region, Value
from mlopt.memory.deallocation.existing_frees import MANUAL


def definitions_in(root: Operation) -> list[FunctionLike]:
    return [function for function in root.find_all(FunctionLike) if not function.is_declaration]


def checked_regions(function: FunctionLike) -> list[Region]:
    """The function's own regions at any depth, inner ones first. Refuses an op whose buffers cannot be followed."""

    def nested(region: Region) -> Iterator[Region]:
        for op in region.ops():
            if not isinstance(op, IsolatedFromAbove):
                yield from op.regions
                _check(op)

    return postorder(function.regions, nested)


def _check(op: Operation) -> None:
    if op.successors and not isinstance(op, cf.BranchOp | cf.CondBranchOp | cf.SwitchOp):
        raise op.loc.error("only the branches of the cf dialect are supported")
    if isinstance(op, DeallocOp | CallLike):
        return
    received = buffers_among(op.results)
    if op.regions:
        received += buffers_among(arg for region in op.regions if region.blocks for arg in region.entry.args)
    if not isinstance(op, HasEffects) and (received or buffers_among(op.operands)):
        raise op.loc.error("ops with unknown memory side effects are not supported")
    if received and op.regions and not (isinstance(op, RegionBranch) and _only_forwards(op, received)):
        raise op.loc.error("All operations with attached regions need to implement the RegionBranchOpInterface.")
    if op.results and freed_by(op) and MANUAL not in op.attrs:
        raise op.loc.error("memory free side-effect on MemRef value not supported!").hint(
            "run --expand-realloc first, or use --buffer-deallocation-pipeline"
        )


def _only_forwards(op: RegionBranch, received: Sequence[Value]) -> bool:
    """A reduction, for one, computes its results in regions that no edge leads to."""
    return {target for _, target in op.flows()}.issuperset(received)
