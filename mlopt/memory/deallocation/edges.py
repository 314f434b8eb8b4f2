"""Running code on one edge of a branch."""

from collections.abc import Callable

from mlopt.dialects.arith.ops import AndIOp, CmpIOp, ConstantOp, XOrIOp, bool_value
from mlopt.dialects.cf.ops import BranchOp, CondBranchOp, SwitchOp
from mlopt.ir import Block, Builder, InsertPoint, IntegerAttr, Operation, Value, types_of


def start_of_edge(branch: Operation, index: int) -> InsertPoint:
    """A place that runs just when the branch takes this edge. A successor with other edges gets a block in front."""
    target = branch.successors[index]
    if len(target.incoming) > 1:
        assert branch.region
        between = branch.region.add(Block(types_of(target.args)))
        branch.set_successor(index, between)
        Builder(InsertPoint.end_of(between), branch.loc).add(BranchOp(dest_operands=between.args, dest=target))
    return InsertPoint.start_of(branch.successors[index])


def edge_conditions(branch: Operation, builder: Builder) -> Callable[[int], Value] | None:
    """What gives, ahead of `branch`, the condition that an edge is taken. None if the branch has no choice."""

    def negated(condition: Value) -> Value:
        return builder.value(XOrIOp(lhs=bool_value(builder, True), rhs=condition))

    if isinstance(branch, CondBranchOp):
        return lambda edge: negated(branch.condition) if edge else branch.condition
    if not isinstance(branch, SwitchOp):
        return None
    cases, unmatched = [], bool_value(builder, True)
    for number, _ in branch.cases:
        case = builder.value(ConstantOp(value=IntegerAttr(number, branch.flag.type)))
        matches = builder.value(CmpIOp(predicate="eq", lhs=branch.flag, rhs=case))
        cases.append(builder.value(AndIOp(lhs=unmatched, rhs=matches)))
        unmatched = builder.value(AndIOp(lhs=unmatched, rhs=negated(matches)))
    return [unmatched, *cases].__getitem__
