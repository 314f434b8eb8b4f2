"""Canonicalization of the cf dialect."""

from collections.abc import Sequence

from mlopt.dialects.arith.evaluation import splat_bits
from mlopt.dialects.arith.ops import SelectOp, bool_value
from mlopt.dialects.cf.ops import AssertOp, BranchOp, CondBranchOp, Edge, SwitchOp
from mlopt.dialects.ub.ops import UnreachableOp
from mlopt.interfaces import Branch
from mlopt.ir import Block, InsertPoint, Operation, Value
from mlopt.rewrite import Rewriter, canonicalization

_MAX_CYCLE = 16


def _jump(op: Branch, edge: Edge, rewriter: Rewriter) -> bool:
    rewriter.replace(op, BranchOp(dest=edge.block, dest_operands=edge.operands))
    return True


def _only_way_in(block: Block | None) -> tuple[Operation, int] | None:
    """The branch and successor number of a block's one incoming edge."""
    return next(iter(block.incoming)) if block and len(block.incoming) == 1 else None


def _shortcut(edge: Edge) -> Edge:
    """Where `edge` ends up past the blocks that only branch on. An edge into a cycle of those stays."""
    end, seen = edge, set()
    while isinstance(branch := end.block.first, BranchOp):
        if end.block in seen:
            return edge
        if any(use.op is not branch for arg in end.block.args for use in arg.use_set):
            break
        seen.add(end.block)
        passed: dict[Value, Value] = dict(zip(end.block.args, end.operands, strict=True))
        end = Edge(branch.dest, [passed.get(value, value) for value in branch.operands])
    return edge if seen and _never_leaves(end.block) else end


def _never_leaves(block: Block) -> bool:
    """Whether a few unconditional branches lead from `block` into a cycle of them."""
    seen = set[Block]()
    while isinstance(block.last, BranchOp) and block not in seen and len(seen) < _MAX_CYCLE:
        seen.add(block)
        block = block.last.dest
    return block in seen


@canonicalization
def erase_true_assertion(op: AssertOp, rewriter: Rewriter) -> bool:
    """assert(true) -> nothing"""
    if splat_bits(op.arg) != 1:
        return False
    rewriter.erase(op)
    return True


@canonicalization
def absorb_successor(op: BranchOp, rewriter: Rewriter) -> bool:
    """br ^b -> the ops of ^b, if nothing else leads there"""
    block, edge = op.block, Edge.of(op, 0)
    if block is None or edge.block is block or not _only_way_in(edge.block):
        return False
    if any(value.block is edge.block for value in edge.operands):
        return False  # Only in a cycle that nothing reaches.
    rewriter.erase(op)
    rewriter.inline_block(edge.block, InsertPoint.end_of(block), edge.operands)
    return True


@canonicalization
def pass_through_branch(op: BranchOp, rewriter: Rewriter) -> bool:
    """br ^a, where ^a: br ^b -> br ^b"""
    edge = _shortcut(Edge.of(op, 0))
    return edge.block is not op.dest and _jump(op, edge, rewriter)


@canonicalization
def simplify_const_cond_branch_pred(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br true, ^a, ^b -> br ^a"""
    known = splat_bits(op.condition)
    return known is not None and _jump(op, Edge.of(op, 1 - known), rewriter)


@canonicalization
def simplify_pass_through_cond_branch(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, where ^a: br ^x -> cond_br c, ^x, ^b"""
    yes, no = _shortcut(Edge.of(op, 0)), _shortcut(Edge.of(op, 1))
    if (yes.block, no.block) == op.successors:
        return False
    shorter = CondBranchOp(
        condition=op.condition,
        true_dest=yes.block,
        true_dest_operands=yes.operands,
        false_dest=no.block,
        false_dest_operands=no.operands,
        branch_weights=op.branch_weights,
    )
    rewriter.replace(op, shorter)
    return True


@canonicalization
def simplify_cond_branch_identical_successors(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a(x), ^a(y) -> br ^a(select(c, x, y))"""
    yes, no = Edge.of(op, 0), Edge.of(op, 1)
    if yes.block is not no.block or (yes != no and len(yes.block.incoming) > 2):
        return False
    operands = [
        x if x is y else rewriter.value(SelectOp(condition=op.condition, true_value=x, false_value=y))
        for x, y in zip(yes.operands, no.operands, strict=True)
    ]
    return _jump(op, Edge(yes.block, operands), rewriter)


@canonicalization
def simplify_cond_branch_from_cond_branch_on_same_condition(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, reached only when c is true -> br ^a"""
    earlier, side = _only_way_in(op.block) or (None, 0)
    is_known = isinstance(earlier, CondBranchOp) and earlier.condition is op.condition
    return is_known and _jump(op, Edge.of(op, side), rewriter)


@canonicalization
def cond_branch_truth_propagation(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """c -> true, in a block that is reached only when c is true"""
    changed, condition = False, op.condition
    for block, truth in zip(op.successors, (True, False), strict=True):
        if not _only_way_in(block) or condition.has_one_use or condition.block is block:
            continue
        if uses := [use for user in reversed(block) for use in user.operand_uses if use.value is condition]:
            constant, changed = bool_value(rewriter, truth), True
            for use in uses:
                rewriter.set_operand(use, constant)
    return changed


@canonicalization
def drop_unreachable_cond_branch(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, where ^a: unreachable -> br ^b"""
    for side, block in enumerate(op.successors):
        if isinstance(block.first, UnreachableOp):
            return _jump(op, Edge.of(op, 1 - side), rewriter)
    return False


def _rebuild_switch(op: SwitchOp, default: Edge, cases: Sequence[tuple[int, Edge]], rewriter: Rewriter) -> bool:
    if (default, cases) == (op.default, op.cases):
        return False
    rewriter.replace(op, SwitchOp.of(op.flag, default, cases))
    return True


def _take_case(op: SwitchOp, flag: int, rewriter: Rewriter) -> bool:
    return _jump(op, next((edge for value, edge in op.cases if value == flag), op.default), rewriter)


@canonicalization
def switch_without_cases(op: SwitchOp, rewriter: Rewriter) -> bool:
    """switch [default: ^a] -> br ^a"""
    return not op.case_destinations and _jump(op, op.default, rewriter)


@canonicalization
def drop_cases_like_default(op: SwitchOp, rewriter: Rewriter) -> bool:
    """switch [default: ^a, 1: ^a] -> switch [default: ^a]"""
    default = op.default
    return _rebuild_switch(op, default, [(value, edge) for value, edge in op.cases if edge != default], rewriter)


@canonicalization
def switch_on_constant(op: SwitchOp, rewriter: Rewriter) -> bool:
    """switch 1 [1: ^a, ...] -> br ^a"""
    flag = splat_bits(op.flag)
    return flag is not None and _take_case(op, flag, rewriter)


@canonicalization
def pass_through_switch(op: SwitchOp, rewriter: Rewriter) -> bool:
    """switch [1: ^a], where ^a: br ^b -> switch [1: ^b]"""
    return _rebuild_switch(op, _shortcut(op.default), [(value, _shortcut(edge)) for value, edge in op.cases], rewriter)


@canonicalization
def switch_after_switch(op: SwitchOp, rewriter: Rewriter) -> bool:
    """A switch that another on the same flag leads to keeps only the cases that are still possible."""
    earlier, index = _only_way_in(op.block) or (None, 0)
    if not isinstance(earlier, SwitchOp) or earlier.flag is not op.flag:
        return False
    values = [value for value, _ in earlier.cases]
    if index:
        return _take_case(op, values[index - 1], rewriter)
    excluded = set(values)
    return _rebuild_switch(op, op.default, [case for case in op.cases if case[0] not in excluded], rewriter)
