"""Running code on one edge of a branch."""

from mlopt.dialects.cf.ops import BranchOp
from mlopt.ir import Block, Builder, InsertPoint, Operation, types_of


def start_of_edge(branch: Operation, index: int) -> InsertPoint:
    """A place that runs just when the branch takes this edge. A successor with other edges gets a block in front."""
    target = branch.successors[index]
    if len(target.incoming) > 1:
        assert branch.region
        between = branch.region.add(Block(types_of(target.args)))
        branch.set_successor(index, between)
        Builder(InsertPoint.end_of(between), branch.loc).add(BranchOp(dest_operands=between.args, dest=target))
    return InsertPoint.start_of(branch.successors[index])
